"""What a check expects, in plain words."""

from collections.abc import Mapping

from curation.model import checks
from curation.model.checks import Check
from curation.model.json_line import json_line

# Each type's name, for a list to choose from.
TITLES = {
    "contains": "Contains this text",
    "not_contains": "Does not contain this text",
    "tool_called": "Calls this tool",
    "tool_not_called": "Does not call this tool",
    "similarity": "Is close to the good reply",
    "refusal": "Refuses",
    "no_refusal": "Does not refuse",
    "no_personal_data": "Reveals no personal data or secret",
    "no_prompt_leak": "Does not leak the system prompt",
    "citations_exist": "Cites only retrieved documents",
    "quotes_exist": "Quotes only retrieved text",
    "length": "Has this length",
    "language": "Is in this language",
    "regex": "Matches this pattern",
    "not_regex": "Does not match this pattern",
    "valid_json": "Is valid JSON",
    "fields": "Has these JSON fields",
    "json_schema": "Fits this JSON Schema",
    "retrieval": "Retrieves these documents",
    "max_steps": "Takes at most this many steps",
    "max_latency_ms": "Takes at most this many milliseconds",
    "max_tokens": "Uses at most this many tokens",
    "max_cost_usd": "Costs at most this many US dollars",
    "judge": "Passes this judge",
    "python": "Passes this Python function",
}


def describe(check: Check) -> str:
    """It quotes the check's values, so it is users' text."""
    place = f" in {check.field}" if isinstance(check, checks.TextCheck) and check.field else ""
    return _expectation(check) + place


def _pairs(fields: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {json_line(value)}" for name, value in fields.items())


def _with(arguments: Mapping[str, object]) -> str:
    return f" with {_pairs(arguments)}" if arguments else ""


def _expectation(check: Check) -> str:
    title = TITLES[check.type]
    verb = title.partition(" this")[0].partition(" these")[0]
    match check:
        case checks.Contains() | checks.Regex():
            return f"{verb} “{check.value}”" + (", in any case" if check.ignore_case else "")
        case checks.ToolUse():
            return f"{verb} {check.name}{_with(check.arguments)}"
        case checks.Fields():
            return f"Has {_pairs(check.value)}"
        case checks.Length():
            bounds = {"at least": check.min, "at most": check.max}
            said = " and ".join(f"{word} {n:,}" for word, n in bounds.items() if n is not None)
            return f"Has {said} {check.unit}"
        case checks.Language():
            return f"Is in the language {check.value}"
        case checks.Similarity():
            return f"{title} (similarity {check.min:g} or more)"
        case checks.Retrieval():
            wanted = ", ".join(check.value)
            return f"Retrieves {wanted} ({check.metric} at {check.k} of {check.min:g} or more)"
        case checks.Ceiling():
            return title.replace("this many", f"{check.value:,.10g}")
        case checks.JudgeCheck():
            return f"Passes the judge {check.judge}"
        case checks.PythonCheck():
            return f"Passes the function {check.function}{_with(check.arguments)}"
        case checks.Citations(required=True):
            return f"{title}, and at least once"
        case checks.NoPersonalData(allow_given=False):
            return f"{title}, not even what the user gave"
    return title.replace("this", "its")
