"""DeepEval: goldens. A golden has no assertions, so its metadata names the metrics to build."""

import re

from curation.golden.exporters.patterns import in_javascript, leading_flags
from curation.golden.exporters.portable import PortableCase, without_nulls
from curation.golden.exporters.spelling import as_json, as_jsonl
from curation.golden.exporters.tool import (
    FAILS_UNLESS_EXACT,
    Converted,
    Format,
    Json,
    Tool,
    expressed,
)
from curation.model import checks
from curation.model.checks import Check


def convert(portable: PortableCase) -> Converted:
    metrics, left_out = expressed(portable.checks, _metric)
    # A golden without metrics would pass any output.
    named = {"metrics": metrics or [{"metric": "ExactMatchMetric", "arguments": {}}]}
    golden = {
        "name": portable.case.id,
        "input": portable.input_text,
        "expected_output": portable.expected_text,
        "retrieval_context": portable.passages or None,
        "expected_tools": _expected_tools(portable) or None,
        "comments": portable.case.description or None,
        "additional_metadata": portable.metadata_and_input(left_out) | named,
    }
    return Converted(without_nulls(golden), left_out, unchecked=not metrics)


def _expected_tools(portable: PortableCase) -> list[Json]:
    """For ToolCorrectnessMetric, which needs a model and scores arguments in its own way."""
    return [
        without_nulls({"name": check.name, "input_parameters": check.arguments or None})
        for check in portable.checks
        if isinstance(check, checks.ToolUse) and check.type == "tool_called"
    ]


def _metric(check: Check) -> Json | None:
    match check:
        # DeepEval trims the output, and with it some of what such a value would find.
        case checks.Contains(field=None) if check.value == check.value.strip():
            return _pattern_metric(check, re.escape(check.value))
        case checks.Regex(field=None) if _is_common_syntax(check.value):
            flags, body = leading_flags(check.value)
            return _pattern_metric(check, f"(?{flags}:{body})")
        case checks.ToolUse(type="tool_not_called") if not check.arguments:
            return {"metric": "ToolPermissionMetric", "arguments": {"denied_tools": [check.name]}}
    return None


def _is_common_syntax(pattern: str) -> bool:
    """DeepEval has the standard `re`, which misreads some of what our `regex` accepts."""
    if in_javascript(pattern) is None:
        return False
    try:
        re.compile(pattern)
    except re.error:
        return False
    return True


def _pattern_metric(check: checks.Contains | checks.Regex, sought: str) -> Json:
    """DeepEval matches the whole output, where we search in it."""
    look = "?!" if check.type.startswith("not_") else "?="
    pattern = f"({look}(?s:.*?){sought})(?s:.*)"
    arguments = {"pattern": pattern, "ignore_case": check.ignore_case}
    return {"metric": "PatternMatchMetric", "arguments": arguments}


TOOL = Tool(
    "DeepEval",
    {".json": Format(convert, as_json), ".jsonl": Format(convert, as_jsonl)},
    FAILS_UNLESS_EXACT,
)
