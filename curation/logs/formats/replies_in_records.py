"""Adds to a plain record's messages the reply and the tool calls that it has beside them."""

from collections.abc import Sequence
from typing import Any

from curation.logs.files.json_values import decoded
from curation.logs.formats.reply_fields import check_one_reply
from curation.logs.normalize import ai_sdk, chain_results, payloads
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.listed_calls import listed_calls, with_calls
from curation.logs.normalize.metadata import response_facts


def add_reply(
    draft: ConversationDraft,
    record: dict[str, Any],
    fields: dict[str, Any],
    key: str | None,
    rivals: Sequence[str],
) -> None:
    """Add the output. Its `key` is None if the user mapped it."""
    output, chain = fields["output"], {}
    has_replied = (
        "messages" in fields and draft.messages and draft.messages[-1]["role"] == "assistant"
    )
    if rivals and key and not has_replied:
        check_one_reply(record, key, rivals)
    if type(output) is not str or "=" in output or "{" in output:
        if chain := chain_results.chain_result(output, draft.messages):
            output = chain_results.reply_of(chain)
            draft.documents = chain_results.documents_of(chain)
        output = chain_results.unprinted(output)
    reply = payloads.answered(output)
    if type(output) is not str or output[:1] == "{":
        draft.metadata = _facts_in(output) | draft.metadata
    if len(reply) > 1 and (split := payloads.without_repeat(draft.messages, reply))[1] is not reply:
        draft.messages = split[0] + split[1]
    elif not has_replied:
        draft.messages += reply
    elif output and reply[-1]["content"] != draft.messages[-1]["content"]:
        if key is None:
            draft.messages += reply
        elif isinstance(output, str | int | float):  # Such as the expected answer.
            draft.metadata.setdefault(key, output)
    if chain:
        add_calls(draft, chain, has_reply_field=True)


def add_calls(draft: ConversationDraft, record: dict[str, Any], *, has_reply_field: bool) -> None:
    """Add the listed calls, unless the last turn has its own or it is unclear whose they are."""
    asked = [place for place, turn in enumerate(draft.messages) if turn["role"] == "user"]
    if not asked or (len(asked) > 1 and not has_reply_field):
        return
    if any(turn["role"] == "tool" or "tool_calls" in turn for turn in draft.messages[asked[-1] :]):
        return
    calls, keys = listed_calls(record)
    if calls:
        draft.messages = with_calls(draft.messages, calls)
        draft.metadata = {key: each for key, each in draft.metadata.items() if key not in keys}


def _facts_in(output: Any) -> dict[str, Any]:
    """JSON in a text may be a model's own answer, so there a response takes a surer mark."""
    value = decoded(output)
    marks = ("usageMetadata", "usage_metadata", *(("choices", "usage") if value is output else ()))
    is_marked = isinstance(value, dict) and not value.keys().isdisjoint(marks)
    return response_facts(value) if is_marked or ai_sdk.is_result(value) else {}
