"""Every format, in the order in which they are tried. The most specific come first."""

from contextlib import suppress
from typing import Any

from curation.logs.formats import (
    api_calls,
    chat,
    deepeval,
    inspect_logs,
    label_studio,
    langfuse,
    langsmith,
    mlflow,
    openai_batch,
    otel,
    promptfoo,
    sharegpt,
    turns,
)
from curation.logs.formats.log_format import BAD_RECORD, LogFormat

_IN_ORDER = (
    mlflow.FORMAT,
    langfuse.FORMAT,
    langsmith.FORMAT,
    otel.FORMAT,
    label_studio.FORMAT,
    promptfoo.FORMAT,
    inspect_logs.FORMAT,
    deepeval.FORMAT,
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
