"""Sets up each tracer as its own guide does, with its exporter aimed at the loopback server."""

import json
from collections.abc import Callable
from typing import NamedTuple

import openai
from script import SERVER, otel_provider, post


class Tracer(NamedTuple):
    client: Callable
    flush: Callable
    # A decorator that puts a span around the application's function.
    around: Callable | None = None


def _otel(instrumentor, client=openai.OpenAI):
    provider = otel_provider()
    instrumentor.instrument(tracer_provider=provider)
    around = provider.get_tracer("shop").start_as_current_span("POST /chat")
    return Tracer(client, provider.force_flush, around)


def openinference():
    from openinference.instrumentation.openai import OpenAIInstrumentor

    return _otel(OpenAIInstrumentor())


def openllmetry():
    from opentelemetry.instrumentation.openai import OpenAIInstrumentor

    return _otel(OpenAIInstrumentor())


def langfuse():
    import langfuse.openai

    client = langfuse.Langfuse(public_key="public", secret_key="secret", base_url=SERVER)
    return Tracer(langfuse.openai.OpenAI, client.flush, langfuse.observe)


def langsmith():
    from langsmith import Client, traceable
    from langsmith.wrappers import wrap_openai

    client = Client(SERVER, api_key="secret", omit_traced_runtime_info=True)
    return Tracer(
        lambda: wrap_openai(openai.OpenAI(), tracing_extra={"client": client}),
        client.flush,
        traceable(client=client),
    )


def mlflow(client=openai.OpenAI):
    import mlflow
    import mlflow.openai

    mlflow.set_tracking_uri("./mlruns")
    mlflow.set_experiment(f"shop-{client.__name__}")
    mlflow.openai.autolog()
    seen = set()

    def flush():
        mlflow.flush_trace_async_logging()
        for trace in mlflow.search_traces(return_type="list"):
            if trace.info.trace_id not in seen:
                seen.add(trace.info.trace_id)
                post("/traces", trace.to_json())

    return Tracer(client, flush, mlflow.trace)


def _only_processors(*processors):
    """Take the place of the Agents SDK's own exporter, which sends traces to OpenAI."""
    import agents

    agents.set_trace_processors(list(processors))


def agents():
    from agents.tracing.processor_interface import TracingExporter
    from agents.tracing.processors import BatchTraceProcessor

    class Exporter(TracingExporter):
        def export(self, items):
            for item in items:
                record = item.export()
                # `export` gives only a response's id, since OpenAI has the rest already.
                if record.get("span_data", {}).get("type") == "response":
                    response = item.span_data.response.model_dump(exclude_none=True)
                    record["span_data"] |= {"input": item.span_data.input, "response": response}
                post("/ingest", json.dumps(record))

    processor = BatchTraceProcessor(Exporter())
    _only_processors(processor)
    return Tracer(openai.AsyncOpenAI, processor.force_flush)


def agents_openinference():
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    _only_processors()
    return _otel(OpenAIAgentsInstrumentor(), openai.AsyncOpenAI)


def agents_openllmetry():
    from opentelemetry.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    _only_processors()
    return _otel(OpenAIAgentsInstrumentor(), openai.AsyncOpenAI)


def agents_langsmith():
    from langsmith import Client
    from langsmith.integrations.openai_agents_sdk import OpenAIAgentsTracingProcessor

    client = Client(SERVER, api_key="secret", omit_traced_runtime_info=True)
    _only_processors(OpenAIAgentsTracingProcessor(client))
    return Tracer(openai.AsyncOpenAI, client.flush)


def agents_mlflow():
    _only_processors()
    return mlflow(openai.AsyncOpenAI)
