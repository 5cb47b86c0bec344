"""A release's `manifest.json`. It is a stored format: fields are added, and none changes."""

from typing import Literal

from pydantic import AwareDatetime, Field, JsonValue

from curation.golden.case import SetRules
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
    changes: Changes
    proposals: tuple[Approval, ...] = Field(
        description="Those approved since the parent, and those that last changed a case."
    )
    cases: tuple[CaseEntry, ...]
