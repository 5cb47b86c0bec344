"""promptfoo: a list of tests, for `tests: file://FILE` or `--tests FILE`."""

import re
from functools import partial
from typing import Any

from curation.golden.exporters import javascript
from curation.golden.exporters.ajv_schemas import for_ajv
from curation.golden.exporters.javascript import TEMPLATE_BRACE, literal, script
from curation.golden.exporters.portable import PortableCase
from curation.golden.exporters.spelling import as_json, as_jsonl, as_yaml
from curation.golden.exporters.tool import (
    FAILS_UNLESS_EXACT,
    Converted,
    Format,
    Json,
    Tool,
    expressed,
)
from curation.model import checks
from curation.model.case import Case
from curation.model.checks import Check

_LOADED_PREFIXES = ("file://", "package:")
_VARIABLE = re.compile(r"(?!(?:reference|env|assert)\Z)[A-Za-z]\w*", re.ASCII)
# Where providers put tool calls: their metadata, a message, a bare list, or blocks of JSON text.
_CALLS = (
    "const reply = typeof output !== 'string' ? output :\n"
    "  parse(output) ?? output.split('\\n\\n').map(block => parse(block));\n"
    "const calls = (context.metadata?.tool_calls ?? reply?.tool_calls ?? [reply].flat()\n"
    "  .filter(part => part?.function?.name || /^(tool_use|function_call)$/.test(part?.type))\n"
    ").map(call => call.function ?? call);"
)
_ARGUMENTS_OF = (
    "const argumentsOf = call => call.args ?? call.input ??\n"
    "  (typeof call.arguments === 'string' ? parse(call.arguments) : call.arguments);"
)
_NEVER_PASSES = "No check of this case can run in promptfoo. Give it an assertion."


def convert(portable: PortableCase) -> Converted:
    assertions, left_out = expressed(portable.checks, partial(_named_assertion, portable.case))
    metadata = portable.metadata(left_out)
    test = {
        "description": _inert(portable.case.id),
        **_with_options(_variables(portable)),
        "assert": assertions or [_stand_in(portable)],
        "metadata": {name: _inert(value) for name, value in metadata.items()},
    }
    return Converted(test, left_out, unchecked=not assertions)


def _variables(portable: PortableCase) -> Json:
    """An object's fields are variables. Any other input is the variable `input`."""
    given: Any = portable.case.input
    is_spread = isinstance(given, dict) and given and all(map(_VARIABLE.fullmatch, given))
    variables = dict(given) if is_spread else {"input": given}
    if portable.expected_text is not None:
        variables["reference"] = portable.expected_text
    return variables


def _with_options(variables: Json) -> Json:
    """What promptfoo would alter is written as JSON, and read back once the file is loaded.

    Text comes back as a String object, which prints as text and is never taken for a template or
    a path. `{% raw %}` would not do: a prompt in JSON shows it, and so does a custom provider.
    """
    guarded = [name for name, value in variables.items() if _is_altered_as_a_variable(value)]
    options: Json = {}
    if any(isinstance(value, list) for value in variables.values()):
        options["disableVarExpansion"] = True
    if guarded:
        options["transformVars"] = (
            "const asText = value => typeof value === 'string' ? new String(value) : value;\n"
            f"return Object.fromEntries({literal(guarded)}"
            ".map(name => [name, asText(JSON.parse(vars[name]))]));"
        )
    written = variables | {name: literal(variables[name]) for name in guarded}
    return {"vars": written} | ({"options": options} if options else {})


def _is_altered_as_a_variable(value: object) -> bool:
    # promptfoo refuses null, and trims a final line break.
    return value is None or (isinstance(value, str) and value.endswith("\n")) or _is_live(value)


def _is_live(value: object) -> bool:
    """Whether promptfoo would load, run or follow some part of it."""
    if isinstance(value, dict):
        return "$ref" in value or any(map(_is_live, value.values()))
    if isinstance(value, list):
        return any(map(_is_live, value))
    return isinstance(value, str) and bool(
        value.startswith(_LOADED_PREFIXES) or TEMPLATE_BRACE.search(value)
    )


def _inert(value: object) -> object:
    return literal(value) if _is_live(value) else value


def _named_assertion(case: Case, check: Check) -> Json | None:
    assertion = _built_in(check) or _scripted(_on_the_attempt(check))
    assertion = assertion or _scripted(javascript.script_for(check, case))
    return assertion and assertion | {"metric": check.type}


def _built_in(check: Check) -> Json | None:
    match check:
        case checks.Contains(field=None):
            sought = javascript.sought_text(check)
            if _is_live(sought) or "\0" in sought:
                return None
            kind = "not-" * (check.type == "not_contains") + "i" * check.ignore_case + "contains"
            return {"type": kind, "value": sought, "transform": javascript.searched_text(check)}
        case checks.ValidJson():
            return {"type": "is-json", "transform": script("return said ?? '';")}
        case checks.JsonSchema() if (schema := for_ajv(check.value)) is not None:
            unfenced = script("return JSON.stringify(json) ?? '';")
            return {"type": "is-json", "value": _inert(schema), "transform": unfenced}
        case checks.Ceiling(type="max_latency_ms"):
            return {"type": "latency", "threshold": check.value}
        case checks.Ceiling(type="max_cost_usd"):
            return {"type": "cost", "threshold": check.value}
    return None


def _on_the_attempt(check: Check) -> str | None:
    """Scripts for what only the provider's response tells."""
    match check:
        case checks.ToolUse():
            negation = "!" * (check.type == "tool_not_called")
            test = f"call.name === {literal(check.name)}"
            if not check.arguments:
                return script(_CALLS, f"return {negation}calls.some(call => {test});")
            test += f" && fits(argumentsOf(call), {literal(check.arguments)})"
            return script(_CALLS, _ARGUMENTS_OF, f"return {negation}calls.some(call => {test});")
        case checks.Ceiling(type="max_steps"):
            steps = "(context.metadata?.steps ?? calls.length)"
            return script(_CALLS, f"return {steps} <= {check.value};")
        case checks.Ceiling(type="max_tokens"):
            return f"(context.providerResponse.tokenUsage?.total ?? Infinity) <= {check.value}"
    return None


def _scripted(body: str | None) -> Json | None:
    return {"type": "javascript", "value": body} if body else None


def _stand_in(portable: PortableCase) -> Json:
    """A test without assertions would pass any output."""
    if portable.expected_text is None:
        body = f"({{ pass: false, score: 0, reason: {literal(_NEVER_PASSES)} }})"
    else:
        body = script(f"return textOf(said ?? '') === {literal(portable.expected_text)};")
    return {"type": "javascript", "value": body, "metric": "not_expressed"}


TOOL = Tool(
    "promptfoo",
    {
        ".yaml": Format(convert, as_yaml),
        ".yml": Format(convert, as_yaml),
        ".json": Format(convert, as_json),
        ".jsonl": Format(convert, as_jsonl),
    },
    FAILS_UNLESS_EXACT,
)
