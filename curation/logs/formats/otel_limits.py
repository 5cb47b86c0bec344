"""Restores a model call whose span lost messages, as at OpenTelemetry's limit of 128 attributes.

A message takes several attributes, so a long history passes that limit. Python's SDK then drops the
oldest attributes, and other SDKs the newest. The request and response may also be logged whole.
"""

from collections.abc import Callable
from typing import Any

from curation.logs.files.json_values import decoded
from curation.logs.formats.log_format import BAD_RECORD
from curation.logs.formats.otel_exports import OtelSpan
from curation.logs.normalize.content import Turn, without_system
from curation.logs.normalize.payloads import prompt_messages, reply_messages, with_system
from curation.logs.normalize.spans import Span

_INDEXED = ("llm.input_messages.", "gen_ai.prompt.")


def make_whole(span: Span, source: OtelSpan) -> None:
    attributes = source.attributes
    # A refusal, too, is only in the whole response.
    response = decoded(attributes.get("output.value"))
    logged = _size(_read(reply_messages, response))
    if logged and logged > _size(_read(reply_messages, span.output)):
        span.output = response
    whole = _read(prompt_messages, attributes.get("input.value"))
    listed = _read(prompt_messages, span.input) if whole else []
    indexes = _indexes(source)
    missing = min(indexes, default=0)
    if _size(without_system(whole)) > _size(without_system(listed)) or (whole and missing):
        system = [turn["content"] for turn in listed[:1] if turn["role"] == "system"]
        span.input = with_system(next(iter(system), None), whole)
    elif not whole:
        # OpenInference leaves the first place for instructions, even where there are none.
        if missing > 1 or (missing and source.dropped_attributes):
            span.facts["messages_missing"] = missing
        ends_in_the_prompt = next(reversed(attributes), "").startswith(_INDEXED)
        lost_the_end = source.dropped_attributes and ends_in_the_prompt and not missing
        span.is_cut = lost_the_end or _is_cut_json(span.input)


def _read(reader: Callable[[Any], list[Turn]], value: Any) -> list[Turn]:
    try:
        return reader(value)
    except BAD_RECORD:
        return []


def _size(turns: list[Turn]) -> int:
    """Count the texts and tool calls, since tracers differ in how many of them make a message."""
    calls = [call["function"] for turn in turns for call in turn.get("tool_calls", ())]
    arguments = sum(call["arguments"] != "{}" for call in calls)
    return sum(bool(turn["content"]) for turn in turns) + len(calls) + arguments


def _indexes(source: OtelSpan) -> set[int]:
    places = (key.split(".")[2] for key in source.attributes if key.startswith(_INDEXED))
    return {int(place) for place in places if place.isdecimal()}


def _is_cut_json(logged: Any) -> bool:
    """Whether it is a list of messages that the limit on an attribute's length cut short."""
    is_list = isinstance(logged, str) and logged.startswith("[{") and '"role"' in logged
    return is_list and decoded(logged) is logged
