"""promptfoo: a list of tests, for `tests: file://FILE` or `--tests FILE`."""

import re
from functools import partial
from typing import Any

from curation.checks.base import Check
from curation.checks.javascript import TEMPLATE_BRACE, if_up, in_javascript, literal
from curation.checks.kinds.ceiling import Ceiling
from curation.checks.kinds.criterion import Criterion
from curation.checks.kinds.json_schema import JsonSchema
from curation.golden.exporters.base import (
    NOT_EXPRESSED,
    Converted,
    Json,
    PortableCase,
    Tool,
    expressed,
    rubric_of,
    why_it_cannot_pass,
)
from curation.golden.exporters.javascript import HAS_ANSWER, script, with_helpers
from curation.golden.exporters.serialization import as_json, as_jsonl, as_yaml

# They assert nothing for us. Ajv would enforce `format`, and refuses what it does not know.
_DROPPED = {
    *("$schema", "$defs", "definitions", "$comment", "title", "description", "default"),
    *("examples", "format", "deprecated", "readOnly", "writeOnly"),
}
_KEPT = {
    *("type", "enum", "const", "required", "minimum", "maximum", "exclusiveMinimum"),
    *("exclusiveMaximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems"),
    *("uniqueItems", "minProperties", "maxProperties"),
}
_HOLDING_ONE = {"items", "additionalProperties", "propertyNames", "contains", "not"}
_HOLDING_SEVERAL = {"allOf", "anyOf", "oneOf"}
_DRAFTS = ("draft-07", "2019-09", "2020-12")
# References are written out in place, which a recursive schema would do for ever.
_MAX_REFERENCES = 100


class _Untranslatable(Exception):
    pass


def for_ajv(schema: dict[str, Any]) -> dict[str, Any] | None:
    """Translate a schema for Ajv, promptfoo's draft 7 validator. None if a keyword differs."""
    if "$schema" in schema and not any(draft in schema["$schema"] for draft in _DRAFTS):
        return None
    try:
        return dict(_Translation(schema).of(schema))
    except (_Untranslatable, RecursionError):
        return None


class _Translation:
    def __init__(self, root: dict[str, Any]) -> None:
        self.root, self.references = root, 0

    def of(self, schema: Any) -> Any:
        if isinstance(schema, bool):
            return schema
        if not isinstance(schema, dict):
            raise _Untranslatable
        asserting = (key for key in schema if key not in _DROPPED and key != "$ref")
        own = {key: self._value(key, schema[key]) for key in asserting}
        if "$ref" not in schema:
            return own
        return {"allOf": [self.of(self._target(schema["$ref"])), own]}

    def _value(self, keyword: str, value: Any) -> Any:
        if keyword in _KEPT:
            return value
        if keyword in _HOLDING_ONE:
            return self.of(value)
        if keyword in _HOLDING_SEVERAL:
            return [self.of(each) for each in value]
        if keyword == "properties":
            return {name: self.of(each) for name, each in value.items()}
        if keyword == "pattern" and (pattern := in_javascript(value)) and not pattern.ignore_case:
            return pattern.source
        raise _Untranslatable

    def _target(self, reference: str) -> Any:
        self.references += 1
        match reference.split("/"):
            case ["#", "$defs" | "definitions" as place, name]:
                if self.references <= _MAX_REFERENCES and name in self.root.get(place, ()):
                    return self.root[place][name]
        raise _Untranslatable


_LOADED_PREFIXES = ("file://", "package:")
_VARIABLE = re.compile(r"(?!(?:reference|env|assert)\Z)[A-Za-z]\w*", re.ASCII)
_READER = "promptfoo_reply.js"
# Only a built-in assertion checks a schema, and its transform is not shown the raw response. So it
# takes the JSON with which the output ends, and a script makes sure that this is the answer.
_LAST_JSON = (
    "const given = itemsIn(output) ? readItems(itemsIn(output)) : output;\n"
    "const text = typeof given === 'string' ? unreasoned(given) : JSON.stringify(given);\n"
    "const starts = [0, ...[...text.matchAll(/[[{]|```/g)].map(found => found.index)];\n"
    "const start = starts.find(each => jsonIn(text.slice(each)) !== undefined);\n"
    "return JSON.stringify(jsonIn(text.slice(start))) ?? '';"
)
_IS_WHAT_THE_SCHEMA_SAW = (
    f"const seen = () => {{\n{_LAST_JSON}\n}};\n"
    "return jsonIn(said) !== undefined && (seen() === JSON.stringify(jsonIn(said)) ||\n"
    "  cannotTell('other text surrounds the answer'));"
)
# A response from promptfoo's cache takes no time, and for some providers costs nothing.
_WAS_TIMED = (
    "return !response.cached || typeof response.latencyMs === 'number' ||\n"
    "  cannotTell('the response is from the cache. Run with --no-cache');"
)
# Without a threshold, promptfoo passes any score above 0 from a grader that gives no verdict.
_HALF = 0.5
_AMOUNTS = {"max_tokens": "response.tokenUsage?.total", "max_cost_usd": "response.cost"}


def convert(portable: PortableCase) -> Converted:
    assertions, left_out = expressed(portable.checks, partial(_assertions, portable))
    unchecked = not assertions
    if unchecked or left_out:
        assertions.append(_stand_in(left_out))
    metadata = portable.metadata(left_out)
    # These variables look the same as those of an input that is no object.
    if isinstance(portable.case.input, dict) and portable.case.input.keys() == {"input"}:
        metadata = portable.metadata_and_input(left_out)
    test = {
        "description": _inert(portable.case.id),
        **_with_options(_variables(portable)),
        "assert": assertions,
        "metadata": {name: _inert(value) for name, value in metadata.items()},
    }
    return Converted(test, left_out, unchecked)


def _variables(portable: PortableCase) -> Json:
    """The test's variables: an object's fields, or else the whole input as `input`."""
    given: Any = portable.case.input
    is_spread = isinstance(given, dict) and given and all(map(_VARIABLE.fullmatch, given))
    variables = dict(given) if is_spread else {"input": given}
    if portable.expected_text is not None:
        variables["reference"] = portable.expected_text
    return variables


def _with_options(variables: Json) -> Json:
    """The variables. Any that promptfoo would alter is written as JSON and decoded on loading.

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
    return value is None or (isinstance(value, str) and value.endswith("\n")) or is_live(value)


def is_live(value: object) -> bool:
    """Whether promptfoo would load, run or follow some part of it."""
    if isinstance(value, dict):
        return "$ref" in value or any(map(is_live, value.values()))
    if isinstance(value, list):
        return any(map(is_live, value))
    return isinstance(value, str) and bool(
        value.startswith(_LOADED_PREFIXES) or TEMPLATE_BRACE.search(value)
    )


def _inert(value: object) -> object:
    return literal(value) if is_live(value) else value


def _assertions(portable: PortableCase, check: Check) -> list[Json]:
    """A check's assertions. Built-in ones pass a blank output, so each gets a script as well."""
    scripted = partial(_scripted, check)
    match check:
        case JsonSchema() if (schema := for_ajv(check.value)) is not None:
            fitting = {"value": _inert(schema), "transform": with_helpers(_LAST_JSON)}
            made = [{"type": "is-json"} | fitting, scripted(_IS_WHAT_THE_SCHEMA_SAW)]
        case Criterion():
            graded = {"type": "llm-rubric", "value": _rubric(portable, check), "threshold": _HALF}
            made = [graded, scripted(if_up(check, portable.case, HAS_ANSWER))]
        case Ceiling(type="max_latency_ms"):
            made = [{"type": "latency", "threshold": check.value}, scripted(_WAS_TIMED)]
        case Ceiling() if amount := _AMOUNTS.get(check.type):
            made = [scripted(_at_most(amount, check.value))]
        case _:
            made = [scripted(body)] if (body := check.javascript(portable.case)) else []
    return [each | {"metric": check.type} for each in made]


def _rubric(portable: PortableCase, check: Criterion) -> str:
    """The rubric, with the input and the reference, since the grader is shown only the output.

    promptfoo renders it as a template, so they are written as JSON with the tags escaped.
    """
    parts = {"input": portable.case.input, "reference": portable.expected_text}
    shown = (f"The {name}, as JSON: {literal(part)}" for name, part in parts.items() if part)
    criterion = literal(check.value) if is_live(check.value) else check.value
    return "\n".join([rubric_of([criterion]), *shown])


def _at_most(amount: str, most: float) -> str:
    return (
        f"const amount = {amount};\n"
        "if (typeof amount !== 'number' || response.cached && !amount) "
        "cannotTell('the provider does not report the amount');\n"
        f"return amount <= {most};"
    )


def _scripted(check: Check, body: str) -> Json:
    """A JavaScript assertion with a reason. Without one, promptfoo prints the whole script."""
    value = (
        f"const holds = () => {{\n{script(_READER, body)}\n}};\n"
        f"let pass = false, reason = {literal(f'Expected: {check.describe()}')};\n"
        "try { pass = holds(); } catch (error) { reason = error.message; }\n"
        "return { pass, score: Number(pass), reason };"
    )
    return {"type": "javascript", "value": value}


def _stand_in(left_out: list[Check]) -> Json:
    body = f"({{ pass: false, score: 0, reason: {literal(why_it_cannot_pass(left_out))} }})"
    return {"type": "javascript", "value": body, "metric": NOT_EXPRESSED}


TOOL = Tool(
    "promptfoo", convert, {".yaml": as_yaml, ".yml": as_yaml, ".json": as_json, ".jsonl": as_jsonl}
)
