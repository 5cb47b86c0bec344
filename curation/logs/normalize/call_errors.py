"""Decides whether a log says that a model call failed.

A field counts only if its whole path is made of words for the call or its transport, as
`http.status` and `extra.error` are. `order.status` and `payment_error` are about something else.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from curation.logs.files.field_names import first, plain_name
from curation.logs.files.json_values import decoded

_CALL = (
    "(?:https?|g?rpc|api|req|request|res|resp|response|run|call|llm|model|genai|openai|anthropic"
    "|completion|generation|provider|upstream|backend|server|gateway|proxy|otel|span|trace|log"
    "|event|attributes|attrs|tags|labels|fields|properties|extra|meta|metadata|debug|last|final)"
)
_FALSE = frozenset({"0", "0.0", "false", "no", "n", "f"})
_NO_ERROR = _FALSE | {"", "none", "null", "nan", "n/a", "-", "ok", "success", "200", "[]", "{}"}
# Words that only a program logs. Those in capitals are everyday words in lower case.
_BROKE = (
    r"(?!(no|not|non|without)[ _-])([\w .-]*(error(ed)?|exception|time[ds]?[ _-]?out)|err|fatal"
    r"|rate[ _-]?limit\w*|(deadline|quota|resource)[ _-](exceeded|exhausted)|overloaded|throttled"
    r"|service[ _-]unavailable|bad[ _-]gateway|too[ _-]many[ _-]requests|[45]xx"
    r"|(?-i:CRITICAL|UNAVAILABLE|INTERNAL|ABORTED|UNAUTHENTICATED|PERMISSION_DENIED))(\s*[:(].*)?"
)
_FAILED = (
    rf"{_BROKE}|(http[ _]?)?[45]\d\d(\.0| \D.*)?|({_CALL}[ _-])?(error|fail(ed|ure)?)([: (].*)?"
)
_REPLY = re.compile(
    r"""\s*(?:Traceback \(most recent call|\{\s*["']error["']\s*:\s*(?:\{\s*["']|["'][^"'])"""
    # A longer reply that opens like this explains an error.
    r"|(?:\[?(?:[\w.]*Error|ERROR|error|[\w.]*Exception)(?: code| \d{3})?[:\]]"
    r"|(?i:(?:the )?(?:request|connection) (?:timed out|failed|error)|rate limit (?:reach|exceed)ed"
    r"|(?:http )?(?:[45]\d\d:? )?(?:internal server error|bad gateway|service unavailable"
    r"|gateway time-?out|too many requests))(?:[.:!]|\s*$))[^\n]{0,500}\s*$)"
)

_Rule = Callable[[Any], bool]


def _is_error(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_is_error, value.values()))
    return bool(value) and str(value)[:80].strip().casefold() not in _NO_ERROR


def _is_false(value: Any) -> bool:
    return str(value)[:80].strip().casefold() in _FALSE


def _saying(pattern: str) -> _Rule:
    says = lru_cache(maxsize=256)(re.compile(pattern, re.DOTALL | re.IGNORECASE).fullmatch)

    def rule(value: Any) -> bool:
        return says(str(status_of(value))[:80].strip()) is not None

    return rule


_says_failed = _saying(f"{_FAILED}|false")


def _is_failed_status(value: Any) -> bool:
    """Whether a status says that the call failed. OpenTelemetry's code for an error is 2."""
    return _says_failed(value) or (type(value) is dict and value.get("code") == 2)


# What a field's name ends with, and which of its values mean that the call failed.
_RULES: dict[str, _Rule] = {
    "(is|has)?(err|errors?|errored|exc|exception|failure|failed|timedout|traceback|stacktrace)"
    "(message|msg|text|type|class|name|code|reason|details?|info|count)?": _is_error,
    "(is)?(success|successful|succeeded|ok)": _is_false,
    "status": _is_failed_status,
    "(status|state|outcome|severity)(code|text)?|finishreason|(http|response)code": _saying(
        _FAILED
    ),
    "level(name|no)?": _saying(f"{_FAILED}|critical|panic|50|60"),
    # A `result` of "fail" is often a grade, and a `code` of 500 is often a product's.
    "result|code": _saying(rf"(?![^:]*\s){_BROKE}"),
}


def records_error(fields: Mapping[str, Any]) -> bool:
    """Whether an error, a status, a level or a flag at any depth says that the call failed."""
    for key, rule in outcome_rules(tuple(fields)):  # noqa: SIM110 (A loop is quicker than `any`.)
        if rule(fields[key]):
            return True
    return False


@lru_cache(maxsize=1024)
def outcome_rules(keys: tuple[str, ...]) -> list[tuple[str, _Rule]]:
    return [(key, rule) for key in keys if (rule := _rule_for(plain_name(str(key))[:80]))]


@lru_cache(maxsize=4096)
def _rule_for(name: str) -> _Rule | None:
    if re.fullmatch(f"{_CALL}+", name):
        return partial(_holds_error, name)
    named = (rule for end, rule in _RULES.items() if re.fullmatch(f"{_CALL}*(?:{end})", name))
    return next(named, None)


def _holds_error(name: str, value: Any) -> bool:
    # JSON in the text of a reply is the model's answer, whatever status it gives.
    if type(value) is str and name not in ("response", "completion", "generation"):
        value = decoded(value) if value[:1] == "{" else None
    if type(value) is not dict:
        return False
    return records_error(value) or (name == "http" and _says_failed(value.get("code")))


def any_message_failed(messages: Iterable[Any]) -> bool:
    """Whether a message records a failed call. A tool's own error does not count."""
    for each in messages:
        if type(each) is dict and len(each) > 2 and records_error(each):
            kind = f"{first(each, 'role', 'from', 'sender', 'speaker')} {each.get('type')}"
            if not re.search("tool|function|observation", kind, re.IGNORECASE):
                return True
    return False


def is_error_reply(reply: str) -> bool:
    """Whether an application passed on an error in place of an answer."""
    return _REPLY.match(reply, 0, 2000) is not None


def note_error(metadata: dict[str, Any]) -> None:
    """Add an error to the metadata, unless the metadata shows one already."""
    if not records_error(metadata):
        metadata["error"] = "The call failed."


def status_of(status: Any) -> Any:
    return first(status, "code", "status_code", "status") if isinstance(status, dict) else status
