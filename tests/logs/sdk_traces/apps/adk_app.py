"""Plays the conversation with Google's ADK, under its own spans or OpenInference's."""

import asyncio
import os
import sys

from google.adk.agents import Agent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.models import Gemini
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part
from opentelemetry._logs import set_logger_provider
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from script import SCRIPT, SERVER, find_order, otel_provider, post

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
LEGACY = {"ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN": "1"}
SETTINGS = {
    "adk": {CAPTURE: "SPAN_ONLY"},
    "adk-logs": {CAPTURE: "EVENT_ONLY"},
    "adk-legacy": LEGACY,
    "adk-legacy-logs": LEGACY | {CAPTURE: "true", "ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS": "false"},
    "adk-openinference": {},
}


async def answer(mode):
    model = Gemini(model="gemini-scripted", base_url=SERVER)
    agent = Agent(name="shop", model=model, instruction=SCRIPT.system, tools=[find_order])
    runner = InMemoryRunner(agent, app_name="shop")
    session = await runner.session_service.create_session(app_name="shop", user_id="u1")
    events = runner.run_async(
        user_id="u1",
        session_id=session.id,
        new_message=Content(role="user", parts=[Part(text=SCRIPT.question)]),
        run_config=RunConfig(streaming_mode=mode),
    )
    return [event async for event in events][-1].content.parts[0].text


def main(name):
    os.environ.update(SETTINGS[name])
    provider = otel_provider()
    logs = LoggerProvider(provider.resource)
    logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(f"{SERVER}/v1/logs")))
    set_logger_provider(logs)
    if name == "adk-openinference":
        from openinference.instrumentation.google_adk import GoogleADKInstrumentor

        GoogleADKInstrumentor().instrument(tracer_provider=provider)
    for run, mode in (("gemini", StreamingMode.NONE), ("gemini-streamed", StreamingMode.SSE)):
        assert asyncio.run(answer(mode)) == SCRIPT.reply
        provider.force_flush()
        logs.force_flush()
        post(f"/save/{name}.{run}")


main(sys.argv[1])
