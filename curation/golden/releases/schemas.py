"""The published JSON Schemas of a release's two files, made from the records themselves."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from curation.golden.case import Case, Tombstone
from curation.golden.releases.manifest import FORMAT_VERSION, Manifest


class _Plain(GenerateJsonSchema):
    """Without titles that repeat a field's name, and without OpenAPI's `discriminator`."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        return {"oneOf": super().tagged_union_schema(schema)["oneOf"]}


def case_schema() -> dict[str, Any]:
    schema = TypeAdapter(Case | Tombstone).json_schema(schema_generator=_Plain)
    schema["$defs"]["Case"]["anyOf"] = [
        {"required": ["expect"], "properties": {"expect": {"type": "object", "minProperties": 1}}},
        {"required": ["checks"], "properties": {"checks": {"minItems": 1}}},
    ]
    return _published(schema, "A line of a Goldsift release's cases.jsonl")


def manifest_schema() -> dict[str, Any]:
    schema = Manifest.model_json_schema(schema_generator=_Plain)
    return _published(schema, "A Goldsift release's manifest.json")


def _published(schema: dict[str, Any], title: str) -> dict[str, Any]:
    head = {"$schema": _Plain.schema_dialect, "title": f"{title}, format {FORMAT_VERSION}"}
    return head | {key: value for key, value in schema.items() if key != "title"}
