"""Whatever in an output shows that a tool was called, in shapes that are read and that are not."""

import re
from collections.abc import Iterator
from typing import Any

from curation.logs.files.field_names import plain_name
from curation.logs.files.json_values import as_text, decoded
from curation.logs.normalize.content import is_item, tool_call

_LISTS_CALLS = re.compile(
    r"(tool|function)s?(calls?|called|uses?|used|invocations?|results?|responses?)|executedtools"
)
_IS_A_CALL = re.compile(r"tool(?!tip).*|function|\w*(call|tooluse|toolresult)")
_DEFINITIONS = ("tools", "functions", "toolchoice", "toolconfig")
_ARGUMENTS = frozenset({"arguments", "args", "parameters"})
# A server without a parser for the model's template leaves the call in the text.
_WRITTEN = re.compile(
    r"<[|｜]?(\w+:)?(tool.?(call|use)|function.?call|function=|python_tag|invoke )"
    r"|\[TOOL_CALLS\]|to=functions\.",
    re.IGNORECASE,
)


def traces_in_line(line: dict[str, Any]) -> Iterator[str]:
    """The name of each tool or, where that cannot be read, all the text that might name it.

    A line's other fields are left alone, since they may hold the input's earlier calls.
    """
    for key, value in line.items():
        if key == "output" or _lists_calls(key):
            yield from _traces(value, _lists_calls(key))


def _lists_calls(key: str) -> bool:
    return bool(_LISTS_CALLS.fullmatch(plain_name(key)))


def _traces(value: Any, is_call: bool = False) -> Iterator[str]:
    value = decoded(value)
    if not value:
        return
    if isinstance(value, str):
        if is_call or _WRITTEN.search(value):
            yield value
    elif isinstance(value, list):
        are_blocks = any(isinstance(each, dict) and each.get("type") == "text" for each in value)
        for each in value:
            is_named_block = are_blocks and isinstance(each, dict) and "name" in each
            yield from _traces(each, is_call or is_named_block)
    elif isinstance(value, dict):
        kind = plain_name(as_text(value.get("type") or value.get("role"))[:60])
        has_arguments = "name" in value and not _ARGUMENTS.isdisjoint(value)
        if is_call or has_arguments or _IS_A_CALL.fullmatch(kind):
            name = tool_call(value)["function"]["name"]
            if not name and is_item(value) and "id" in value:  # A tool that OpenAI runs itself.
                name = value["type"].removesuffix("_call")
            is_result = kind == "tool" or kind.endswith("result")
            # What a tool returned may mention any other tool.
            yield as_text(value) if name.endswith(".parallel") or not (name or is_result) else name
            return
        for key, each in value.items():
            if plain_name(key) not in _DEFINITIONS:
                yield from _traces(each, _lists_calls(key))
