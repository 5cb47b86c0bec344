"""Tidies metadata, and puts a call's model, usage and outcome under the standard keys."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from curation.logs.files.field_names import first, keys_named, plain_name, usual
from curation.logs.files.json_values import as_text
from curation.logs.normalize import ai_sdk
from curation.logs.normalize.values import identifier, number
from curation.model.conversation import LoggedScore

THREAD_NAMES = usual("thread_id session_id conversation_id")
SUBJECT_NAMES = usual("user_id end_user_id end_user")

COUNTS = ("input_tokens", "output_tokens", "tokens")
QUANTITIES = (*COUNTS, "latency_ms", "cost_usd")

_FACT_NAMES = {
    "model": usual("model model_name model_id"),
    "latency_ms": usual("latency_ms duration_ms response_time_ms elapsed_ms"),
    "input_tokens": usual("input_tokens prompt_tokens tokens_in"),
    "output_tokens": usual("output_tokens completion_tokens tokens_out"),
    "tokens": usual("tokens total_tokens token_count"),
    "cost_usd": usual("cost_usd cost total_cost"),
    "finish_reason": usual("finish_reason stop_reason"),
    "error": usual("error error_message exception"),
    "feedback": usual("feedback user_feedback thumbs"),
}
CALL_FACTS = frozenset(_FACT_NAMES)
_USER_FEEDBACK = usual("feedback user_feedback user_score user_rating thumbs thumbs_up user_thumbs")
_SECONDS = usual("latency_s latency_sec latency_seconds duration_s duration_seconds")
_DURATION = re.compile(
    "(total|request|response|llm|api|e2e)?(latency|duration|elapsed(time)?|took)"
    "(ms|millis|milliseconds|us|ns|secs?|seconds)?"
    "|(response|request|processing|execution)time|timetaken"
)
_CUT_OFF = frozenset(
    {"max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
)


class _Keys(NamedTuple):
    # Each key to convert, with its standard name and the factor to multiply its value by.
    reworded: tuple[tuple[str, str, int], ...]
    # The quantities under their standard names, which need parsing only if they are text.
    quantities: tuple[str, ...]
    thread: tuple[str, ...]
    subject: tuple[str, ...]


@lru_cache(maxsize=1024)
def _special_keys(keys: tuple[str, ...]) -> _Keys:
    facts = {}
    for key in keys_named(keys, _SECONDS):
        facts["latency_ms"] = (key, "latency_ms", 1000)
    for fact, names in _FACT_NAMES.items():
        for key in keys_named(keys, names)[:1]:
            facts[fact] = (fact if fact in keys else key, fact, 1)
    return _Keys(
        tuple(each for each in facts.values() if each[0] != each[1] or each[1] == "finish_reason"),
        tuple(key for key, fact, _ in facts.values() if key == fact and fact in QUANTITIES),
        keys_named(keys, THREAD_NAMES),
        keys_named(keys, SUBJECT_NAMES),
    )


def quantity_keys(keys: tuple[str, ...]) -> list[str]:
    special = _special_keys(keys)
    return [*special.quantities, *(key for key, fact, _ in special.reworded if fact in QUANTITIES)]


def millisecond_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    return keys_named(keys, _FACT_NAMES["latency_ms"])[:1]


def tidy_metadata(fields: dict[str, Any]) -> tuple[dict[str, Any], str | None, str | None]:
    """Return the metadata to keep, and the thread and the end user that were taken out of it."""
    metadata = {}
    for key, value in fields.items():
        if (kind := type(value)) is str:
            if value:
                metadata[key] = value
        # Python compares two small integers, or two floats, much faster than one of each.
        elif (kind is int and -(10**9) < value < 10**9) or (kind is float and -1e18 < value < 1e18):
            metadata[key] = value
        elif value is not None:
            metadata[key] = _within_range(value)
    reworded, quantities, threads, subjects = _special_keys(tuple(metadata))
    for key in quantities:
        if type(metadata[key]) is str:
            _reword(metadata, key, key, 1)
    for each in reworded:
        _reword(metadata, *each)
    if "input_tokens" in metadata and "tokens" not in metadata:
        _add_total(metadata)
    thread = _taken(metadata, threads) if threads else None
    return metadata, thread, _taken(metadata, subjects) if subjects else None


def _reword(metadata: dict[str, Any], key: str, fact: str, factor: int) -> None:
    if fact == "finish_reason":
        metadata[fact] = finish_reason(metadata.pop(key))
    elif fact not in QUANTITIES:
        metadata[fact] = metadata.pop(key)
    elif (amount := number(metadata[key], whole=fact in COUNTS)) is not None:
        del metadata[key]
        metadata[fact] = amount * factor


def _add_total(metadata: dict[str, Any]) -> None:
    spent, written = number(metadata["input_tokens"]), number(metadata.get("output_tokens"))
    if spent is not None and written is not None:
        metadata["tokens"] = spent + written


def _taken(metadata: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    values = [metadata.pop(key) for key in keys]
    return identifier(values[0], "the thread or user id")


def _within_range(value: Any) -> Any:
    """Turn integers beyond 64 bits into text, since Parquet and most JSON readers round them."""
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _within_range(each) for key, each in value.items()}
    return [_within_range(each) for each in value] if isinstance(value, list) else value


def known(**facts: Any) -> dict[str, Any]:
    return {name: value for name, value in facts.items() if value is not None and value != ""}


def scalars(fields: Any) -> dict[str, Any]:
    items = fields.items() if isinstance(fields, dict) else ()
    return {key: value for key, value in items if isinstance(value, str | int | float)}


def usage_facts(usage: Any) -> dict[str, Any]:
    """Read the token counts from any provider's usage object."""
    spent = number(
        first(
            usage,
            "prompt_tokens",
            "input_tokens",
            "promptTokens",
            "inputTokens",
            "promptTokenCount",
            "prompt_token_count",
            "input",
            "prompt",
        )
    )
    written = number(
        first(
            usage,
            "completion_tokens",
            "output_tokens",
            "completionTokens",
            "outputTokens",
            "candidatesTokenCount",
            "candidates_token_count",
            "output",
            "completion",
        )
    )
    total = number(
        first(usage, "total_tokens", "totalTokens", "totalTokenCount", "total_token_count", "total")
    )
    if spent is not None and "prompt_tokens" not in usage and total != spent + (written or 0):
        # Anthropic counts cached input apart from the rest. A total shows if a tracer has added it.
        spent += sum(
            number(usage.get(f"cache_{use}_input_tokens")) or 0 for use in ("creation", "read")
        )
    if thought := number(first(usage, "thoughtsTokenCount", "thoughts_token_count")):
        written = (written or 0) + thought  # Gemini counts reasoning apart from the reply.
    if total is None and spent is not None and written is not None:
        total = spent + written
    return known(input_tokens=spent, output_tokens=written, tokens=total)


def response_facts(response: Any) -> dict[str, Any]:
    """Read the model, tokens, cost, finish reason and error from any provider's response."""
    if ai_sdk.is_result(response):
        response = ai_sdk.result_facts(response)
    choices = first(response, "choices", "candidates")
    ending = choices[0] if isinstance(choices, list) else response
    reason = first(
        ending,
        "finish_reason",
        "finishReason",
        "stop_reason",
        "stopReason",
        "incomplete_details.reason",
    )
    usage = first(response, "usage", "usageMetadata", "usage_metadata")
    return usage_facts(usage) | known(
        model=first(response, "model", "modelVersion", "model_version"),
        finish_reason=finish_reason(reason),
        cost_usd=number(first(usage, "cost")),
        error=error_text(first(response, "error")),
    )


def finish_reason(value: Any) -> str | None:
    """Return the reason in lower case. Every provider's word for a cut-off reply is `length`."""
    reason = as_text(value[0] if isinstance(value, list) and value else value).lower()
    return "length" if reason in _CUT_OFF else reason or None


def bare_duration(metadata: Mapping[str, Any]) -> float | None:
    """Return how long a call took, from a field whose name gives no unit."""
    keys = () if "latency_ms" in metadata else _duration_keys(tuple(metadata))
    return number(metadata[keys[0]]) if keys else None


@lru_cache(maxsize=1024)
def _duration_keys(keys: tuple[str, ...]) -> list[str]:
    return sorted(key for key in keys if _DURATION.fullmatch(plain_name(key)))


def error_text(error: Any) -> str | None:
    text = first(error, "message", "error.message", "code", "type") or error
    return as_text(text) if error else None


def feedback_in(scores: Sequence[LoggedScore]) -> dict[str, Any]:
    """Find an end user's thumbs up or down, which tracing tools keep among their scores."""
    given = [score.answer for score in scores if plain_name(score.question) in _USER_FEEDBACK]
    amount = number(given[-1]) if given else None
    return {"feedback": given[-1] if amount is None else amount} if given else {}


def summed(calls: list[dict[str, Any]]) -> dict[str, Any]:
    """Combine the facts of several calls. Quantities add up, and otherwise the last value wins."""
    facts = {name: value for call in calls for name, value in call.items()}
    for name in QUANTITIES:
        if amounts := [amount for call in calls if (amount := number(call.get(name))) is not None]:
            facts[name] = round(sum(amounts), 10)
    return facts
