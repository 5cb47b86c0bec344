"""Rejects a conversation that reviewers would misjudge because of how it was read."""

import re
from typing import Any

from curation.logs.accounting.kept_text import KeptText, lost_texts
from curation.logs.accounting.logged_texts import is_sizeable
from curation.logs.files.field_names import keys_named, plain_name, usual
from curation.logs.files.json_values import as_text, decoded, decoded_object
from curation.logs.files.records import Unreadable
from curation.logs.formats.chat import MESSAGE_NAMES
from curation.logs.normalize.call_errors import is_error_reply, records_error
from curation.logs.normalize.chain_results import has_chain_parts
from curation.logs.normalize.conversations import ConversationDraft, LightConversation
from curation.logs.normalize.messages import is_message
from curation.logs.normalize.metadata import usage_facts
from curation.logs.normalize.payloads import INPUT_NAMES, first_choice, is_choice
from curation.logs.normalize.traces import TraceDraft
from curation.logs.options import ReadOptions

NO_QUESTION = "it has a reply but no question"
UNREAD_ENVELOPE = "its reply is still inside a response object that Goldsift cannot read"

_REMEDY = "; say which fields hold the question and the answer"
_CALL_NOT_FOUND = (
    ", and no id shows which call its tool results answer; "
    "add the file that has that call, or trace the whole tool loop under one parent span"
)

_OF_A_PROMPT = frozenset({*INPUT_NAMES, *MESSAGE_NAMES, *usual("contents prompts input_messages")})
# Fields that a client or a framework writes, and that a model is not asked to.
_OF_AN_ENVELOPE = frozenset(
    usual(
        "usage_metadata response_metadata additional_kwargs system_fingerprint provider_metadata "
        "generation_info llm_output is_base64_encoded"
    )
)
# A model's own answer may have one of these too, such as why a machine or a call stopped.
_REASONS = frozenset(usual("finish_reason stop_reason done_reason completion_reason"))
_API_REASON = re.compile(
    r"(stop(sequence)?|end(turn|oftext)|eos(token)?|complete|finish|length|maxtokens"
    r"|tool(calls?|use)|functioncall|contentfilter(ed)?|safety|refusal)?"
)
_PRINTED_OBJECT = re.compile(r"\w+\(\w+=|content=['\"\[]|[\[{]+'")
_PRINTED_FIELD = re.compile(r"\b(\w++)(?:=|': )")
_LEVELS_SEARCHED = 3


def check_reading(light: LightConversation, options: ReadOptions) -> None:
    """Raise `Unreadable` if the question is lost or the reply is an envelope.

    It runs on every record of a draw, so a usual conversation passes after two quick tests.
    """
    messages = light.messages
    for message in messages:
        if message.role == "user" and message.content:
            break
    else:
        _check_unasked(light, light.draft, options)
    last = messages[-1]
    if last.side:
        for reply in {each.side: each for each in messages if each.side}.values():
            _check_reply(reply.content * (reply.role == "assistant"), light)
    elif last.content[-1:] in "}])'\n" and last.role == "assistant":
        _check_reply(last.content, light)


def _check_unasked(
    light: LightConversation, draft: ConversationDraft, options: ReadOptions
) -> None:
    """A greeting that nobody answered, or a task set in the system prompt, has lost nothing."""
    spoken = [message for message in light.messages if message.role != "system"]
    if not any(each.role == "assistant" and (each.content or each.tool_calls) for each in spoken):
        return
    if "output" in options.mapping and not {"messages", "input"} & set(options.mapping):
        return  # The user asked for the replies alone.
    has_prompt = any(each.role == "system" and each.content for each in light.messages)
    lost = lost_texts(draft, KeptText(draft)).values()
    if has_prompt:
        steps = (step for path in lost for step in ".".join(path).split("."))
        is_lost = not _OF_A_PROMPT.isdisjoint(map(plain_name, steps))
    else:
        is_lost = bool(lost) or not _lists_messages(draft.entry.value, options)
    aside = (as_text(light.metadata[key]) for key in keys_named(light.metadata, INPUT_NAMES))
    shown = "\n".join(each.content for each in light.messages)
    is_set_aside = any(is_sizeable(each) and each not in shown for each in aside)
    if spoken[0].role == "tool" and isinstance(draft, TraceDraft):
        raise Unreadable(NO_QUESTION + _CALL_NOT_FOUND)
    if is_lost or is_set_aside or spoken[0].role == "tool":
        # Without a text that might be the question, there is no field to name.
        raise Unreadable(NO_QUESTION + _remedy(draft) * bool(lost or is_set_aside))


def _remedy(draft: ConversationDraft) -> str:
    """Paths to the text make each record one conversation, which a trace's records are not."""
    return _REMEDY * (len(draft.entries) <= 1 and draft.entry.part is None)


def _lists_messages(record: Any, options: ReadOptions) -> bool:
    if "messages" in options.mapping or not isinstance(record, dict):
        return True
    if any(record[key] for key in keys_named(record, MESSAGE_NAMES)):
        return True
    return is_message(record) and not _is_envelope(record)


def _check_reply(reply: str, light: LightConversation) -> None:
    if is_printed := bool(_PRINTED_OBJECT.match(reply)):
        printed = map(plain_name, _PRINTED_FIELD.findall(reply))
        is_envelope = not (_OF_AN_ENVELOPE | _REASONS).isdisjoint(printed)
    else:
        is_envelope = _is_envelope(decoded(reply))
    # A failed call has no reply to find, and must still be counted.
    if is_envelope and not is_error_reply(reply) and not records_error(light.metadata):
        has_fields = not is_printed or decoded_object(reply) is not reply
        raise Unreadable(UNREAD_ENVELOPE + _remedy(light.draft) * has_fields)


def _is_envelope(value: Any, levels: int = _LEVELS_SEARCHED) -> bool:
    """Whether a value is a response with its bookkeeping, and not an object that a model wrote."""
    if isinstance(value, list):
        return levels > 0 and any(_is_envelope(each, levels - 1) for each in value[:3] + value[-1:])
    if not isinstance(value, dict) or not levels:
        return False
    names = {plain_name(key): each for key, each in value.items()}
    choice = first_choice(names.get("choices") or names.get("candidates"))
    return (
        not _OF_AN_ENVELOPE.isdisjoint(names)
        or any(_API_REASON.fullmatch(plain_name(as_text(names[x]))) for x in _REASONS & set(names))
        or any("usage" in name and _counts_tokens(each) for name, each in names.items())
        or (is_choice(choice) and ("index" in choice or "model" in names))
        or has_chain_parts(value)
        or ("statuscode" in names and "body" in names)
        or any(_is_envelope(each, levels - 1) for each in value.values())
    )


def _counts_tokens(usage: Any) -> bool:
    is_of_tokens = isinstance(usage, dict) and any("token" in key.lower() for key in usage)
    return is_of_tokens and bool(usage_facts(usage))
