"""A JSON Schema that means to promptfoo's validator, Ajv on draft 7, what it means to ours."""

from typing import Any

from curation.checks.javascript_patterns import in_javascript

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
_MOST_REFERENCES = 100


class _Untranslatable(Exception):
    pass


def for_ajv(schema: dict[str, Any]) -> dict[str, Any] | None:
    """None if it uses a keyword that the two read differently."""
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
                if self.references <= _MOST_REFERENCES and name in self.root.get(place, ()):
                    return self.root[place][name]
        raise _Untranslatable
