"""The `json_schema` check. By default jsonschema fetches a `$ref` and has no time limit."""

import json
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, JsonValue

from curation.checks.attempt import Attempt, CannotCheck, Found
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, Check, CheckType, FormField
from curation.checks.time_limit import TimeLimit

# Takes the validator, the keyword's value, the instance and the schema, and yields errors.
Keyword = Callable[[Any, Any, Any, dict[str, Any]], Any]

# Validators are cached between outputs, and jsonschema cannot pass a time limit to a keyword.
_limit: ContextVar[TimeLimit] = ContextVar("limit")


def _is_a_schema(schema: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if fault := _schema_fault(json.dumps(schema)):
        raise ValueError(fault)
    return schema


@lru_cache(maxsize=256)
def _schema_fault(schema_json: str) -> str:
    import jsonschema

    schema = json.loads(schema_json)
    if not isinstance(schema.get("$schema", ""), str):
        return "$schema should be text"
    try:
        jsonschema.validators.validator_for(schema).check_schema(schema)
    except jsonschema.SchemaError as error:
        return f"this is not a valid JSON Schema, at {error.json_path}"
    return ""


class JsonSchema(Check):
    """The output is JSON that fits this schema. No `$ref` is fetched."""

    type: Literal["json_schema"]
    value: Annotated[
        dict[str, JsonValue], AfterValidator(_is_a_schema), FormField("Schema", "object")
    ]

    types: ClassVar = {
        "json_schema": CheckType(
            "Fits this JSON Schema",
            "JSON that does not fit the schema",
            cannot_export_to=("behavtest", *TOOLS_WITHOUT_SCRIPTS),
        )
    }
    report_got = "rerun"
    needs_json = True
    counts_as_schema_check = True

    def evaluate(self, attempt: Attempt) -> Found:
        from jsonschema.exceptions import best_match
        from referencing.exceptions import Unresolvable

        value, validator = attempt.required_json(), _validator(json.dumps(self.value))
        _limit.set(TimeLimit())
        try:
            fault = best_match(validator.iter_errors(value))
        except (Unresolvable, RecursionError, AttributeError, TypeError):
            raise CannotCheck(
                "a $ref leads outside the schema, to no schema or in a circle"
            ) from None
        except OverflowError:
            raise CannotCheck("the output holds a number too large to compare") from None
        return Found(False, f"{fault.json_path}: {fault.message[:200]}") if fault else Found(True)

    def describe(self) -> str:
        return "Fits its JSON Schema"


@lru_cache(maxsize=256)
def _validator(schema_json: str) -> Any:
    from jsonschema.validators import validator_for
    from referencing import Registry

    dialect = _time_limited(validator_for(json.loads(schema_json)))
    return dialect(json.loads(schema_json, object_hook=_without_dialect), registry=Registry())


def _without_dialect(schema: dict[str, Any]) -> dict[str, Any]:
    """Remove `$schema`, which would make jsonschema switch back to its own validator."""
    return {k: v for k, v in schema.items() if not (k == "$schema" and isinstance(v, str))}


@cache
def _time_limited(dialect: Any) -> Any:
    from jsonschema import validators

    extend: Any = validators.extend
    keywords = dialect.VALIDATORS | {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _among_the_unmatched(dialect.VALIDATORS["additionalProperties"]),
    }
    return extend(dialect, {name: _timed(keyword) for name, keyword in keywords.items()})


def _timed(keyword: Keyword) -> Keyword:
    def timed(validator: Any, value: Any, instance: Any, schema: dict[str, Any]) -> Any:
        _limit.get().seconds_left()
        return keyword(validator, value, instance, schema)

    return timed


def _matches(pattern: str, text: str) -> bool:
    return _limit.get().search(pattern, text) is not None


def _pattern(validator: Any, pattern: str, instance: Any, schema: object) -> Iterator[Any]:
    from jsonschema import ValidationError

    if isinstance(instance, str) and not _matches(pattern, instance):
        yield ValidationError(f"{instance[:80]!r} does not match {pattern!r}")


def _pattern_properties(
    validator: Any, patterns: dict[str, Any], instance: Any, schema: object
) -> Iterator[Any]:
    for key in instance if isinstance(instance, dict) else ():
        for pattern, wanted in patterns.items():
            if _matches(pattern, key):
                yield from validator.descend(instance[key], wanted, path=key, schema_path=pattern)


def _among_the_unmatched(keyword: Keyword) -> Keyword:
    def additional(validator: Any, value: Any, instance: Any, schema: dict[str, Any]) -> Any:
        patterns = schema.get("patternProperties", ())
        if isinstance(instance, dict):
            unmatched = (key for key in instance if not any(_matches(p, key) for p in patterns))
            instance = {key: instance[key] for key in unmatched}
        return keyword(validator, value, instance, {"properties": schema.get("properties", {})})

    return additional
