"""Which arguments of a tool call are free text, and when two values are the same."""

import re
from typing import Any, Literal, TypeVar

from pydantic_core import from_json

from curation.model.conversation import PLACEHOLDER
from curation.model.output import Call

# With "any type", "20" is 20 and SQL may be laid out anew. "any case" also ignores letter case,
# spaces and currency signs, which suits a value that is forbidden.
Spelling = Literal["exact", "any type", "any case"]
_Call = TypeVar("_Call", bound=Call)

_MAX_WORDS_IN_A_VALUE = 6
_LEAST_SHARE_OF_WORDS = 0.6
# What the agent says about its call. It does not decide what the call does.
_REMARK = re.compile(
    r"(summary|reason(ing)?|rationale|justification|explanation|thoughts?|thinking|notes?)$"
)
# What the call delivers to a person.
_MESSAGE = re.compile(r"(message|body|text|content|comments?|description|details|subject|reply)$")
_CODE_KEY = re.compile(r"sql|query|command|cmd|code|script|statement|expression|filter|patch|regex")
_SQL = re.compile(r"\s*(select|insert|update|delete)\s.*\b(from|into|set)\b", re.I | re.DOTALL)
_SQL_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\w+|\S""")
_CODE = re.compile(
    r"\A\s*(SELECT|INSERT|UPDATE|DELETE|DROP|ALTER|CREATE|TRUNCATE|GRANT|#!|def |import |sudo )"
    r"|[{}]|&&|\|\||\w\(\)|\s--?[a-z]|\s=+\s"
)
_WORD = re.compile(r"\W*[^\W\d_]+(['’-][^\W\d_]+)*\W*")
_DECORATION = re.compile(r"[\s$€£]|,(?=\d{3})")


def free_text_in(arguments: Any) -> list[str]:
    """The arguments that no rerun would repeat, and that say little of what the call does.

    A message is free only beside another argument, or nothing would be left to compare.
    """
    if not isinstance(arguments, dict):
        return []
    remarks = [k for k, v in arguments.items() if _REMARK.search(k.lower()) and _is_long(v)]
    messages = [k for k, v in arguments.items() if _MESSAGE.search(k.lower()) and _is_prose(k, v)]
    return remarks + messages * (len(remarks + messages) < len(arguments))


def without_sentences(call: _Call) -> _Call:
    """The call without any argument in sentences, which other words may put just as well."""

    def kept(value: Any) -> Any:
        if isinstance(value, dict):
            return {k: kept(each) for k, each in value.items() if not _is_prose(k, each)}
        return list(map(kept, value)) if isinstance(value, list) else value

    return call.model_copy(update={"arguments": kept(call.arguments)})


def _is_long(value: Any) -> bool:
    return isinstance(value, str) and len(value.split()) > _MAX_WORDS_IN_A_VALUE


def _is_prose(key: str, value: Any) -> bool:
    if not _is_long(value) or _CODE_KEY.search(key.lower()) or _CODE.search(value):
        return False
    words = PLACEHOLDER.sub("name", value).split()
    return sum(bool(_WORD.fullmatch(each)) for each in words) >= _LEAST_SHARE_OF_WORDS * len(words)


def is_same_value(first: Any, second: Any, spelling: Spelling) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        pairs = ((each, second[key]) for key, each in first.items())
        return first.keys() == second.keys() and all(is_same_value(*p, spelling) for p in pairs)
    if isinstance(first, list) and isinstance(second, list):
        pairs = (pair for pair in zip(first, second, strict=True))
        return len(first) == len(second) and all(is_same_value(*p, spelling) for p in pairs)
    if spelling == "any case" and is_same_value(_folded(first), _folded(second), "any type"):
        return True
    if spelling != "exact":
        are_texts = isinstance(first, str) and isinstance(second, str)
        first, second = map(_sql_tokens if are_texts else _typed, (first, second))
    # In Python, though not in JSON, true equals 1.
    return bool(first == second) and isinstance(first, bool) == isinstance(second, bool)


def _folded(value: Any) -> Any:
    return _DECORATION.sub("", value.lower()) if isinstance(value, str) else value


def _typed(value: Any) -> Any:
    """The number or truth value that a text spells, else the value itself."""
    try:
        read = from_json(value.lower(), allow_inf_nan=False) if isinstance(value, str) else value
    except (ValueError, TypeError):
        return value
    return read if isinstance(read, int | float) else value


def _sql_tokens(text: Any) -> Any:
    if not _SQL.match(text):
        return text
    tokens = _SQL_TOKEN.findall(text.rstrip("; \t\r\n"))
    return [each if each[0] in "'\"" else each.lower() for each in tokens]
