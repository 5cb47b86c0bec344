"""Pieces for writing a check's `javascript` method.

A script can use `said` (the answer), `calls`, `steps`, `shows` and the helper functions that
`golden/exporters/javascript.py` defines. `benchmarks/check_exports.py` verifies that scripts and
`evaluate` give the same results.
"""

import re

from curation.checks.attempt import CheckedCase
from curation.checks.base import Check, TextCheck
from curation.model.json_line import json_line

# promptfoo renders every text with Nunjucks, which would take these braces for its tags.
TEMPLATE_BRACE = re.compile(r"\{(?=[{%#])|(?<=#)\}")
TEXTS = "[textOf(subject), ...stringsIn(subject === said ? jsonIn(said) : subject)]"
NOT_SHOWN = "cannotTell('the response does not show every tool call')"
_IS_UP = "if (!calls.length && isDown(jsonIn(answer))) cannotTell('it is an error or empty');"


def literal(value: object) -> str:
    """The value as a JavaScript literal, with template tags escaped."""
    return TEMPLATE_BRACE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_line(value))


def lines(*each: str) -> str:
    return "\n".join(each)


def subject(field: str | None) -> str:
    """Define `subject` as the answer or as one of its fields."""
    if field is None:
        return "const subject = said;"
    return lines(
        f"const subject = atPath(jsonIn(said), {literal(field)});",
        "if (subject === undefined) return false;",
    )


def search(check: TextCheck, case: CheckedCase, test: str) -> str:
    """Return whether some `text` meets `test`, or for a check that forbids, whether none does."""
    negation = "!" if check.traits.forbids else ""
    body = lines(subject(check.field), f"return {negation}{TEXTS}.some(text => {test});")
    return unless_error(check, case, body)


def unless_error(check: Check, case: CheckedCase, body: str) -> str:
    """Keep an error object from passing a check that forbids, unless the case reads its fields."""
    reads_fields = any(each.json_paths() for each in (*case.all_checks(), check))
    return lines(_IS_UP, body) if check.traits.forbids and not reads_fields else body
