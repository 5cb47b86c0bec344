"""A release's `manifest.json`, and the published JSON Schemas of the manifest and of a case.

The manifest is a stored format: fields may be added, but none may change.
"""

from typing import Any, Literal

from pydantic import AwareDatetime, Field, JsonValue, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from curation.checks.kinds.criterion import Standing
from curation.golden.case import Case, SetRules, Tombstone
from curation.model.proposal import Erasure
from curation.model.record import Record

FORMAT_VERSION = 1


class CaseEntry(Record):
    """One line of `cases.jsonl`, in the same order."""

    id: str
    digest: str = Field(description="SHA-256 of the salt and the line, without its line end.")
    salt: str | None = Field(description="Null once the case is erased.")
    proposal: str = Field(description="The proposal that last changed the case.")
    erased: Erasure | None = None


class Approval(Record):
    """A proposal that made this release what it is, and who agreed."""

    id: str
    reason: str
    evidence: tuple[str, ...] = ()
    authors: tuple[str, ...]
    approver: str
    approved_at: AwareDatetime
    self_approved: bool
    signed_in: bool = Field(description="Whether the approver had signed in, or typed a name.")


class PinnedJudge(Record):
    """A judge version that a check names, and its standing on the day of the release."""

    name: str
    version: str
    trusted: bool
    standing: Literal["trusted", "not_trusted", "not_enough_evidence"]
    definition: dict[str, JsonValue] | None = Field(
        description="All that is needed to run it. Null once an example in it is erased."
    )
    conversations: tuple[str, ...] = Field(default=(), description="Those its examples quote.")


class PinnedGrader(Record):
    """The judge version whose model answers the criteria."""

    name: str
    version: str
    definition: dict[str, JsonValue] = Field(description="The model, and how to reach it.")


class CriterionProof(Record):
    """What the grader showed on one criterion of an active case. Only a proven one counts."""

    case: str
    criterion: int = Field(ge=1, description="Its place among the case's criteria and the set's.")
    standing: Standing
    model: str | None = Field(default=None, description="The one that answered, if it is proven.")


class PinnedRubric(Record):
    """A rubric version under which some case was reviewed."""

    name: str
    version: int


class Parent(Record):
    version: int
    digest: str


class Changes(Record):
    """The ids of the cases that differ from the parent release."""

    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    rules: bool = Field(default=False, description="Whether the set's rules differ.")


class Manifest(Record):
    """What a release holds, where it came from and who agreed to it."""

    format_version: Literal[1] = 1
    set: str
    version: int = Field(ge=1)
    digest: str = Field(description="Identifies the release. Erasure leaves it as it is.")
    checksum: str = Field(description="SHA-256 of all the other fields, as canonical JSON.")
    parent: Parent | None
    released_by: str
    released_at: AwareDatetime
    self_approved: bool = Field(description="Whether any of `proposals` was self-approved.")
    authors: tuple[str, ...]
    approvers: tuple[str, ...]
    rules: SetRules
    policy_versions: tuple[str, ...]
    rubrics: tuple[PinnedRubric, ...]
    judges: tuple[PinnedJudge, ...]
    # These two are written only when set, so that older versions still read the other releases.
    grader: PinnedGrader | None = Field(default=None, exclude_if=lambda grader: grader is None)
    criteria: tuple[CriterionProof, ...] = Field(default=(), exclude_if=lambda proofs: not proofs)
    changes: Changes
    proposals: tuple[Approval, ...] = Field(
        description="Those approved since the parent, and those that last changed a case."
    )
    cases: tuple[CaseEntry, ...]


class _Plain(GenerateJsonSchema):
    """A schema generator that omits field titles and OpenAPI's `discriminator`."""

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
