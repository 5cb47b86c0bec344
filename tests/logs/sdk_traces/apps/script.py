"""The scripted conversation, and what every app needs to play it."""

import json
import os
from pathlib import Path
from types import SimpleNamespace
from urllib.request import Request, urlopen

SCRIPT = SimpleNamespace(**json.loads(Path(__file__).with_name("script.json").read_text()))
SERVER = os.environ.get("SERVER", "")


def find_order(order: int) -> str:
    """Say where an order is."""
    return SCRIPT.results[str(order)]


def post(path, text="{}"):
    urlopen(Request(SERVER + path, text.encode(), {"Content-Type": "application/json"})).close()


def otel_provider():
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource({"service.name": "shop"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{SERVER}/v1/traces")))
    trace.set_tracer_provider(provider)
    return provider
