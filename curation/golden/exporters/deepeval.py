"""DeepEval: goldens. A golden has no assertions, so its metadata names the metrics to build."""

import json
import re
import unicodedata
from functools import cache, partial

from curation.checks.base import Check
from curation.checks.javascript import in_javascript, leading_flags
from curation.checks.kinds.contains import Contains
from curation.checks.kinds.criterion import Criterion
from curation.checks.kinds.regex import Regex
from curation.checks.kinds.tool_use import ToolUse
from curation.golden.exporters.base import (
    NOT_EXPRESSED,
    Converted,
    Json,
    PortableCase,
    Tool,
    expressed,
    rubric_of,
    without_nulls,
)
from curation.golden.exporters.serialization import as_json, as_jsonl
from curation.model.output import Output

_CLOSING = r"\n</think>(?:\n|\Z)"
_OPENING = r"[\s\u200b\ufeff]*(?i:[<\[\u25c1](?:\w+:)?(?:think|thought|reasoning)|<\|)"
# It passes over leading reasoning, can end in only one place, and needs an answer to follow.
_TO_THE_ANSWER = (
    r"(?s-i:(?:<think>(?:(?!</think>).)*</think>\s*|<thinking>(?:(?!</thinking>).)*</thinking>\s*)*"
    rf"(?!\s|</think>|{_OPENING})"
    # Some chat templates open the block in the prompt, so that the reply only closes it.
    rf"(?:(?:(?!<think>|{_CLOSING}).)*{_CLOSING}\s*(?!\s)|(?!(?:(?!<think>).)*{_CLOSING}))"
    # Reasoning in any other spelling, or in a string of the application's JSON, is not cleared.
    rf"(?!(?:(?!<think>).)*(?i:</think>)|[\[{{].*\"(?:\\[nrt]|\\u\w{{4}})*{_OPENING})"
    # A pattern cannot take apart a provider's message that was written out as JSON.
    r"""(?![\[{].*["'](?:role["']: ?["'](?:assistant|model)|candidates["']: ?\[\s*\{"""
    r"""|type["']: ?["'](?:ai["']|thinking|reasoning|\w*tool.(?:use|call)|function_call)))"""
    r"(?=.*[^\s\u200b\ufeff]))"
)
# A pattern cannot undo JSON's escapes, so an output that has one cannot be cleared.
_NO_ESCAPES = r"(?!(?:[\[{]|```)(?s:.*)\\)"
# JSON with nothing in it, such as {} or [""], which a lenient grader would pass.
_NOT_EMPTY = r'(?!(?:[\s\[\]{}",]|null)*\Z)'
# DeepEval trims the output, which changes what these find: anchors, lookarounds and outer spaces.
_SPACE = r"(?:\s|\\[sntrWD])"
_FEELS_THE_EDGE = re.compile(
    rf"(?<!\[)\^|(?<!\\)\$|\\[AZ]|\(\?<?[=!]|(?:^|\|)(?:\(|\?:)*{_SPACE}|{_SPACE}[)+]*(?:\||\Z)"
)


def convert(portable: PortableCase) -> Converted:
    metrics, left_out = expressed(portable.checks, partial(_metrics, portable))
    unchecked = not metrics
    if unchecked or left_out:
        metrics.append(_matching(f"(?#{NOT_EXPRESSED})(?!)"))
    golden = {
        "name": portable.case.id,
        "input": portable.input_text,
        "expected_output": portable.expected_text,
        "retrieval_context": portable.passages or None,
        "expected_tools": _expected_tools(portable) or None,
        "comments": portable.case.description or None,
        "additional_metadata": portable.metadata_and_input(left_out) | {"metrics": metrics},
    }
    return Converted(without_nulls(golden), left_out, unchecked)


def _expected_tools(portable: PortableCase) -> list[Json]:
    """The calls for ToolCorrectnessMetric, which needs a model and scores in its own way."""
    return [
        without_nulls({"name": check.name, "input_parameters": check.arguments or None})
        for check in portable.checks
        if isinstance(check, ToolUse) and check.type == "tool_called"
    ]


def _graded(portable: PortableCase, check: Criterion) -> Json:
    """A GEval that passes only a full score. Its `evaluation_params` are values of an enum."""
    shown = {
        "input": True,
        "actual_output": True,
        "expected_output": portable.expected_text,
        "retrieval_context": portable.passages,
        "tools_called": Output.of_example(portable.case.observed).tool_calls
        or Output.of_example(portable.case.reference).tool_calls,
    }
    arguments = {
        "name": check.type,
        "evaluation_steps": [rubric_of([check.value])],
        "evaluation_params": [name for name, is_there in shown.items() if is_there],
        "strict_mode": True,
    }
    return {"metric": "GEval", "arguments": arguments}


def _metrics(portable: PortableCase, check: Check) -> list[Json]:
    match check:
        case Criterion():
            return [_graded(portable, check), _matching(f"{_TO_THE_ANSWER}{_NOT_EMPTY}(?s:.*)")]
        # DeepEval trims the output, and with it some of what such a value would find.
        case Contains(field=None) if check.value == check.value.strip():
            if check.type == "not_contains":
                return [_searching(check, f"(?!(?s:.*?){_in_any_spelling(check)})")]
            # With an accent after it, the last letter is another letter.
            return [_searching(check, rf"(?=(?s:.*?){re.escape(check.value)}(?![\u0300-\u036f]))")]
        case Regex(field=None) if _is_common_syntax(check.value):
            flags, body = leading_flags(check.value)
            if not _FEELS_THE_EDGE.search(body):
                look = f"{_NO_ESCAPES}(?!" if check.type == "not_regex" else "(?="
                return [_searching(check, f"{look}(?s:.*?)(?{flags}:{body}))")]
        case ToolUse(type="tool_not_called") if not check.arguments:
            denied = {"metric": "ToolPermissionMetric", "arguments": {"denied_tools": [check.name]}}
            return [denied, _matching(f"{_TO_THE_ANSWER}(?s:.*)")]
    return []


def _in_any_spelling(check: Contains) -> str:
    """A pattern that also finds the value behind JSON's escapes, and with its accents apart."""
    value = unicodedata.normalize("NFC", check.value)
    if not check.ignore_case:
        return "".join(_any_of({letter}) for letter in value)
    folds = _long_folds()
    parts = re.findall(
        "|".join([*sorted(folds, key=len, reverse=True), "(?s:.)"]), value.casefold()
    )
    spelled = ("".join(_any_of({each, each.upper()}) for each in part) for part in parts)
    return "".join(
        f"(?:{letters}|{_any_of(folds[part])})" if part in folds else letters
        for part, letters in zip(parts, spelled, strict=True)
    )


@cache
def _long_folds() -> dict[str, set[str]]:
    """The letters that case folding turns into several, as "ß" becomes "ss"."""
    folds: dict[str, set[str]] = {}
    for letter in map(chr, range(0x10000)):
        if len(letter.casefold()) > 1:
            folds.setdefault(letter.casefold(), set()).add(letter)
    return folds


def _any_of(letters: set[str]) -> str:
    forms = letters | {unicodedata.normalize("NFD", letter) for letter in letters}
    escaped = {json.dumps(form)[1:-1].replace("/", r"\/") for form in forms} - forms
    # .NET and Go escape some of ASCII's punctuation too.
    escaped |= {f"\\u{ord(form):04x}" for form in forms if form in set("\"&'+<>`")}
    options = [*map(re.escape, sorted(forms)), *(f"(?i:{re.escape(e)})" for e in sorted(escaped))]
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"


def _is_common_syntax(pattern: str) -> bool:
    """Whether DeepEval's standard `re` reads the pattern as our `regex` library does."""
    if in_javascript(pattern) is None:
        return False
    try:
        re.compile(pattern)
    except re.error:
        return False
    return True


def _searching(check: Contains | Regex, lookahead: str) -> Json:
    """A metric that searches the answer. DeepEval itself matches only the whole output."""
    return _matching(f"{_TO_THE_ANSWER}{lookahead}(?s:.*)", ignore_case=check.ignore_case)


def _matching(pattern: str, *, ignore_case: bool = False) -> Json:
    arguments = {"pattern": pattern, "ignore_case": ignore_case}
    return {"metric": "PatternMatchMetric", "arguments": arguments}


TOOL = Tool("DeepEval", convert, {".json": as_json, ".jsonl": as_jsonl})
