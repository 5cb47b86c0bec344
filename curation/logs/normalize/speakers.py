"""Gives each speaker of a log one of the four roles."""

from itertools import pairwise
from typing import Any

from curation.logs.files.field_names import keys_named, plain_name, usual
from curation.logs.normalize.content import Turn

SPEAKERS = {
    "system": usual("system sys developer system_prompt instructions"),
    "user": usual("user human customer client visitor caller prompter end_user usr"),
    "assistant": usual("assistant ai gpt chatgpt model bot chatbot agent bard bing claude llm"),
    "tool": usual("tool function observation action ipython tool_response function_response"),
}
_ROLE_OF = {name: role for role, names in SPEAKERS.items() for name in names}
_ROLE_OF |= {"functioncall": "call", "toolcall": "call"}  # ShareGPT's speaker of a tool call.

ROLE_KEYS = usual("role from speaker sender author")


def role_named(name: Any) -> str | None:
    if isinstance(name, dict):
        name = name.get("role")
    if not isinstance(name, str) or len(name) > 40:
        return None
    # As in AIMessageChunk and MessageRole.USER.
    return _ROLE_OF.get(
        plain_name(name).removesuffix("chunk").replace("messagerole", "").removesuffix("message")
    )


def with_system_as_bot(turns: list[Turn], logged: list[Any]) -> list[Turn]:
    """Make SYSTEM the assistant of a dialogue in which it answers the user, and nobody else does.

    Where it is a `role`, it may be a reminder after the question, so it has to answer every time.
    """
    roles = [turn["role"] for turn in turns]
    if not {"user", "system"}.issuperset(roles):
        return turns
    pairs = list(pairwise(roles))
    answers = pairs.count(("user", "system"))
    is_dialogue = any(type(each) is dict and keys_named(each, ["speaker"]) for each in logged)
    if not answers or not (is_dialogue or (answers > 1 and ("user", "user") not in pairs)):
        return turns
    start = 0 if is_dialogue else roles.index("user")
    replies = (t | {"role": "assistant"} if t["role"] == "system" else t for t in turns[start:])
    return [*turns[:start], *replies]
