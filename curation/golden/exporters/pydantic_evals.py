"""pydantic-evals: a dataset for `Dataset.from_file`, with its built-in evaluators alone."""

from collections.abc import Iterator
from functools import partial

from curation.checks.base import Check
from curation.checks.kinds.ceiling import Ceiling
from curation.checks.kinds.contains import Contains
from curation.checks.kinds.criterion import Criterion
from curation.checks.kinds.fields import Fields
from curation.checks.kinds.tool_use import ToolUse
from curation.golden.case import Case
from curation.golden.exporters.base import (
    NOT_EXPRESSED,
    Converted,
    Json,
    PortableCase,
    Tool,
    expressed,
    rubric_of,
    why_it_cannot_pass,
    without_nulls,
)
from curation.golden.exporters.serialization import json_text, yaml_text
from curation.golden.releases.loader import Release


def convert(portable: PortableCase) -> Converted:
    case = portable.case
    parts = [part for check in portable.checks for part in _parts(check)]
    evaluators, left_out = expressed(parts, partial(_evaluators, case))
    # A time limit alone would pass a blank output, and no evaluator asks for an answer.
    if unchecked := all("MaxDuration" in each for each in evaluators):
        evaluators, left_out = [], parts
    if unchecked or left_out:
        evaluators.append(_stand_in(left_out))
    rest = {
        "expected_output": case.reference,
        "metadata": portable.metadata(left_out),
        "evaluators": evaluators,
    }
    record = {"name": case.id, "inputs": case.input} | without_nulls(rest)
    return Converted(record, left_out, unchecked)


def _parts(check: Check) -> Iterator[Check]:
    """Split a `fields` check into the fields that can be exported and those that cannot."""
    if not isinstance(check, Fields):
        yield check
        return
    for wanted in (True, False):
        part = {key: each for key, each in check.value.items() if _is_flat({key: each}) == wanted}
        if part:
            yield check.model_copy(update={"value": part})


def _is_flat(fields: Json) -> bool:
    """Whether there is no dotted path or nested object, which pydantic-evals reads otherwise."""
    return not any("." in key or _holds_an_object(value) for key, value in fields.items())


def _holds_an_object(value: object) -> bool:
    return any(map(_holds_an_object, value)) if isinstance(value, list) else isinstance(value, dict)


def _evaluators(case: Case, check: Check) -> list[Json]:
    """A check's evaluators. `MaxToolCalls` is not used: it misses deferred and hosted calls."""
    named = {"evaluation_name": check.type}
    # A call that the tool refused was still made.
    every_call = named | {"include_failed": True}
    match check:
        # `Contains` parses no JSON, and a reference in text shows that the task returns text.
        case Fields() if _is_flat(check.value) and not isinstance(case.reference, str):
            # Asking for a key as well fails a list that holds the object.
            sought = (check.value, next(iter(check.value)))
            return [{"Contains": {"value": each, **named}} for each in sought]
        case Contains(type="contains", field=None):
            text = {"value": check.value, "case_sensitive": not check.ignore_case}
            return [{"Contains": text | {"as_strings": True} | named}]
        case ToolUse(type="tool_called") if not check.arguments:
            tools = {"expected_tools": [check.name], "allow_extra": True}
            return [{"ToolCorrectness": tools | every_call}]
        case ToolUse(type="tool_called") if _is_flat(check.arguments):
            call = {"tool_name": check.name, "expected_arguments": check.arguments}
            return [{"ArgumentCorrectness": call | every_call}]
        case Criterion():
            shown = {"include_input": True, "include_expected_output": case.reference is not None}
            asserted = {"assertion": named | {"include_reason": True}}
            return [{"LLMJudge": {"rubric": rubric_of([check.value])} | shown | asserted}]
        case Ceiling(type="max_latency_ms"):
            return [{"MaxDuration": {"seconds": check.value / 1000}}]
    return []


def _stand_in(left_out: list[Check]) -> Json:
    """An evaluator that always fails, because no output has this type."""
    type_name = why_it_cannot_pass(left_out)
    return {"IsInstance": {"type_name": type_name, "evaluation_name": NOT_EXPRESSED}}


def _as_yaml(release: Release, records: list[Json]) -> str:
    return yaml_text({"name": f"{release.name}-v{release.version}", "cases": records})


def _as_json(release: Release, records: list[Json]) -> str:
    return json_text({"name": f"{release.name}-v{release.version}", "cases": records})


TOOL = Tool(
    "pydantic-evals",
    convert,
    {".yaml": _as_yaml, ".yml": _as_yaml, ".json": _as_json},
    # No built-in evaluator can tell either of these.
    if_graded=(
        "If that model gives an error, no assertion fails, and it may pass a blank output. "
        "Count a case as passed only if it has an output and no evaluator_failures."
    ),
)
