"""pydantic-evals: a dataset for `Dataset.from_file`, with its built-in evaluators alone."""

from collections.abc import Iterator
from functools import partial

from curation.golden.exporters.portable import PortableCase, without_nulls
from curation.golden.exporters.spelling import json_text, yaml_text
from curation.golden.exporters.tool import (
    FAILS_UNLESS_EXACT,
    Converted,
    Format,
    Json,
    Tool,
    expressed,
)
from curation.golden.loading import Release
from curation.model import checks
from curation.model.case import Case
from curation.model.checks import Check


def convert(portable: PortableCase) -> Converted:
    case = portable.case
    parts = [part for check in portable.checks for part in _parts(check)]
    evaluators, left_out = expressed(parts, partial(_evaluator, case))
    rest = {
        "expected_output": case.reference,
        "metadata": portable.metadata(left_out),
        "evaluators": evaluators or [_stand_in(case)],
    }
    record = {"name": case.id, "inputs": case.input} | without_nulls(rest)
    return Converted(record, left_out, unchecked=not evaluators)


def _parts(check: Check) -> Iterator[Check]:
    """Expected fields are split, so that one that cannot be expressed costs no others."""
    if not isinstance(check, checks.Fields):
        yield check
        return
    for wanted in (True, False):
        part = {key: each for key, each in check.value.items() if _is_flat({key: each}) == wanted}
        if part:
            yield check.model_copy(update={"value": part})


def _is_flat(fields: Json) -> bool:
    """pydantic-evals follows no dotted path, and allows a nested object no further fields."""
    return not any("." in key or _holds_an_object(value) for key, value in fields.items())


def _holds_an_object(value: object) -> bool:
    return any(map(_holds_an_object, value)) if isinstance(value, list) else isinstance(value, dict)


def _evaluator(case: Case, check: Check) -> Json | None:
    named = {"evaluation_name": check.type}
    # A call that the tool refused was still made.
    every_call = named | {"include_failed": True}
    match check:
        # `Contains` parses no JSON, and a reference in text shows that the task returns text.
        case checks.Fields() if _is_flat(check.value) and not isinstance(case.reference, str):
            return {"Contains": {"value": check.value, **named}}
        case checks.Contains(type="contains", field=None):
            sought = {"value": check.value, "case_sensitive": not check.ignore_case}
            return {"Contains": sought | {"as_strings": True} | named}
        case checks.ToolUse(type="tool_called") if not check.arguments:
            tools = {"expected_tools": [check.name], "allow_extra": True}
            return {"ToolCorrectness": tools | every_call}
        case checks.ToolUse(type="tool_called") if _is_flat(check.arguments):
            call = {"tool_name": check.name, "expected_arguments": check.arguments}
            return {"ArgumentCorrectness": call | every_call}
        case checks.Ceiling(type="max_steps"):
            return {"MaxToolCalls": {"max_calls": int(check.value), **every_call}}
        case checks.Ceiling(type="max_latency_ms"):
            return {"MaxDuration": {"seconds": check.value / 1000}}
    return None


def _stand_in(case: Case) -> Json:
    """A case without evaluators would pass any output. No output is of this type."""
    named = {"evaluation_name": "not_expressed"}
    if case.reference is None:
        return {"IsInstance": {"type_name": "a case that needs an evaluator", **named}}
    return {"EqualsExpected": named}


def _dataset(release: Release, records: list[Json]) -> Json:
    return {"name": f"{release.name}-v{release.version}", "cases": records}


_YAML = Format(convert, lambda release, records: yaml_text(_dataset(release, records)))
_JSON = Format(convert, lambda release, records: json_text(_dataset(release, records)))

TOOL = Tool("pydantic-evals", {".yaml": _YAML, ".yml": _YAML, ".json": _JSON}, FAILS_UNLESS_EXACT)
