"""Comparisons: one input with two replies or runs, and what a reviewer or judge may see of them."""

from collections.abc import Mapping

from pydantic import JsonValue

from curation.model.conversation import Document, Message, Side, Transcript
from curation.model.json_line import json_line

SIDES: tuple[Side, Side] = ("a", "b")
# The metadata that names the system behind each side. No reviewer or judge is shown it.
SYSTEM_FIELDS: dict[Side, str] = {"a": "system_a", "b": "system_b"}
# Each side's own metadata is an object, since redaction knows a value by its unchanged key.
OWN_METADATA: dict[Side, str] = {"a": "side_a", "b": "side_b"}
# In a side's own metadata, the field or log that it came from, if its system has another name.
READ_FROM = "read_from"


def other_side(side: Side) -> Side:
    return "b" if side == "a" else "a"


def systems_of(metadata: Mapping[str, object]) -> dict[Side, str]:
    """The name of the system behind each side, or else `A` and `B`."""
    return {side: str(metadata.get(field) or side.upper()) for side, field in SYSTEM_FIELDS.items()}


def names_of(metadata: Mapping[str, object], side: Side) -> set[str]:
    """What a table of answers may call one side: its system, and the field or log it came from."""
    own = metadata.get(OWN_METADATA[side])
    names = (metadata.get(SYSTEM_FIELDS[side]), isinstance(own, dict) and own.get(READ_FROM))
    return {str(each) for each in names if each}


def blinded_documents(comparison: Transcript, side: Side | None) -> list[Document]:
    """One side's own documents, or the shared ones.

    An id may name the index of one system, so it is replaced, unless the run cites it anyway.
    """
    said = " ".join(each.content for each in comparison.messages if each.side == side)
    own = (each for each in comparison.documents if each.side == side)
    return [
        Document(id=x.id if side is None or x.id in said else str(at), text=x.text, title=x.title)
        for at, x in enumerate(own, start=1)
    ]


def shared_tools(comparison: Transcript) -> list[dict[str, JsonValue]]:
    """The tools of both runs, in an order of neither. One run's own would give its system away."""
    return sorted((each for each in comparison.tools if "side" not in each), key=json_line)


def blinded_messages(comparison: Transcript, side: Side | None) -> dict[int, Message]:
    """One side's own messages, or the shared ones, by their place in the stored comparison.

    A side's system prompt, reasoning, speaker's names and ids of tool calls would tell which system
    it is. The end user saw none of them, so they are left out.
    """
    own = {at: each for at, each in enumerate(comparison.messages) if each.side == side}
    if side is None:
        return own
    # A result may answer a call that both sides share, whose id stays.
    calls = (call.id for each in own.values() for call in each.tool_calls)
    ids = {name: f"call-{number}" for number, name in enumerate(calls, start=1)}
    return {
        at: Message(
            role=each.role,
            content=each.content,
            tool_calls=tuple(
                call.model_copy(update={"id": ids[call.id]}) for call in each.tool_calls
            ),
            tool_call_id=each.tool_call_id and ids.get(each.tool_call_id, each.tool_call_id),
            name=each.name if each.role == "tool" else None,
        )
        for at, each in own.items()
        if each.role != "system"
    }


def reply_length(comparison: Transcript, side: Side) -> int:
    """How many characters the assistant wrote on one side alone."""
    own = (each for each in comparison.messages if each.side == side)
    return sum(len(each.content) for each in own if each.role == "assistant")
