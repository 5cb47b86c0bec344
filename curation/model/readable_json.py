"""Writes the `\\u` codes of JSON as the characters that they stand for, for people to read.

The review card does the same in `json.js`. Stored text keeps its codes, since ids depend on it.
"""

import json
import re
from typing import TypeVar

from curation.model.conversation import Message, Transcript

_LOOKS_LIKE_JSON = re.compile(r'\A\s*"|[{\[]\s*"|"\s*:')
# The closing quote is optional, because logs cut long results off.
_STRING = re.compile(r'"((?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+)("?)')
# Half a surrogate pair cannot be printed, and the others would reorder the text around them.
_BETTER_AS_A_CODE = re.compile("[\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_DEEPEST = 5

_Shown = TypeVar("_Shown", bound=Transcript)


def with_readable_tools(transcript: _Shown) -> _Shown:
    """Rewrite the tools' arguments and results, and the documents, which may be results too."""
    documents = (
        each.model_copy(update={"text": without_codes(each.text)}) for each in transcript.documents
    )
    messages = map(_readable, transcript.messages)
    return transcript.model_copy(update={"messages": (*messages,), "documents": (*documents,)})


def _readable(message: Message) -> Message:
    if message.role == "tool":
        return message.model_copy(update={"content": without_codes(message.content)})
    calls = []
    for call in message.tool_calls:
        arguments = {"arguments": without_codes(call.function.arguments)}
        function = call.function.model_copy(update=arguments)
        calls.append(call.model_copy(update={"function": function}))
    return message.model_copy(update={"tool_calls": tuple(calls)}) if calls else message


def without_codes(text: str, levels: int = _DEEPEST) -> str:
    """Rewrite JSON, and JSON inside its strings. A code in other text, such as a program, stays."""
    if "\\u" not in text or not levels or not _LOOKS_LIKE_JSON.search(text):
        return text

    def rewritten(string: re.Match[str]) -> str:
        if "\\u" not in string[1]:
            return string[0]
        value = without_codes(json.loads(f'"{string[1]}"', strict=False), levels - 1)
        written = json.dumps(value, ensure_ascii=False)[:-1] + string[2]
        return _BETTER_AS_A_CODE.sub(lambda found: f"\\u{ord(found[0]):04x}", written)

    return _STRING.sub(rewritten, text)
