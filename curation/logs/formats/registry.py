"""Every format, in the order in which they are tried. The most specific come first."""

from contextlib import suppress
from typing import Any

from curation.logs.formats import (
    adk,
    ai_sdk_results,
    api_calls,
    argilla,
    chat,
    chatgpt,
    claude,
    deepeval,
    inspect_logs,
    label_studio,
    langfuse,
    langsmith,
    mastra,
    mlflow,
    openai_agents,
    openai_batch,
    otel,
    promptfoo,
    rasa,
    sharegpt,
    turns,
)
from curation.logs.formats.log_format import BAD_RECORD, LogFormat

_IN_ORDER = (
    mlflow.FORMAT,
    langfuse.FORMAT,
    langsmith.FORMAT,
    openai_agents.FORMAT,
    otel.FORMAT,
    label_studio.FORMAT,
    argilla.FORMAT,
    promptfoo.FORMAT,
    inspect_logs.FORMAT,
    deepeval.FORMAT,
    chatgpt.FORMAT,
    claude.FORMAT,
    adk.FORMAT,
    rasa.FORMAT,
    mastra.FORMAT,
    ai_sdk_results.FORMAT,
    openai_batch.FORMAT,
    *api_calls.FORMATS,
    sharegpt.FORMAT,
    chat.FORMAT,
    turns.FORMAT,
)
FORMATS = {each.name: each for each in _IN_ORDER}


def format_of(record: dict[str, Any]) -> LogFormat | None:
    for each in _IN_ORDER:
        with suppress(*BAD_RECORD):
            if each.recognises(record):
                return each
    return None
