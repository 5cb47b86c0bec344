"""Making a release's manifest and lines from the revisions that it holds."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from curation.golden.releases.files import case_digest, release_digest
from curation.golden.releases.manifest import (
    Approval,
    Changes,
    CriterionProof,
    Manifest,
    Parent,
    PinnedGrader,
    PinnedJudge,
    PinnedRubric,
)
from curation.model.proposal import RULES_ID, CaseRevision, Proposal, proposal_id
from curation.model.release import StoredRelease


@dataclass(frozen=True)
class Contents:
    """The case revisions in one release, without those that have been erased since."""

    revisions: Sequence[CaseRevision]

    @cached_property
    def lines(self) -> dict[str, str]:
        """Each case's line by id, sorted by code point so that the locale has no effect."""
        cases = sorted((each.case_id, each.line) for each in self.revisions if each.line)
        return {case_id: line for case_id, line in cases if case_id != RULES_ID}

    @cached_property
    def rules(self) -> dict[str, Any]:
        line = next((each.line for each in self.revisions if each.case_id == RULES_ID), None)
        return dict(json.loads(line or "{}"))

    @cached_property
    def revision_ids(self) -> list[int]:
        return sorted(each.id for each in self.revisions)

    @property
    def proposals(self) -> set[int]:
        return {each.proposal for each in self.revisions}

    def holding(self, key: str) -> list[dict[str, Any]]:
        """The cases whose line contains this key. Searching the text avoids parsing most."""
        return [json.loads(line) for line in self.lines.values() if f'"{key}": ' in line]

    def judges(self) -> list[tuple[str, str]]:
        checks = (
            c for each in (self.rules, *self.holding("judge")) for c in each.get("checks", ())
        )
        return sorted({(c["judge"], c["version"]) for c in checks if c["type"] == "judge"})


class Grading(NamedTuple):
    grader: PinnedGrader | None
    criteria: tuple[CriterionProof, ...]


def build_manifest(
    set_name: str,
    release: StoredRelease,
    contents: Contents,
    *,
    parent: tuple[Parent, Contents] | None,
    proposals: Sequence[Proposal],
    judges: Sequence[PinnedJudge],
    grading: Grading,
) -> dict[str, Any]:
    """The manifest as JSON, without its checksum, which `sealed_text` adds."""
    approvals = [_approval(proposal) for proposal in proposals]
    policies = (each.get("policy_version") for each in contents.holding("policy_version"))
    head = Manifest(
        set=set_name,
        version=release.version,
        digest="",
        checksum="",
        parent=parent[0] if parent else None,
        released_by=release.released_by,
        released_at=release.released_at,
        self_approved=release.self_approved,
        authors=_distinct(name for each in approvals for name in each.authors),
        approvers=_distinct(each.approver for each in approvals),
        rules=contents.rules,
        policy_versions=_distinct([contents.rules.get("policy_version"), *policies]),
        rubrics=_rubrics(contents),
        judges=tuple(judges),
        grader=grading.grader,
        criteria=grading.criteria,
        changes=_changes(parent[1] if parent else Contents(()), contents),
        proposals=tuple(approvals),
        cases=(),
    )
    manifest = head.model_dump(mode="json") | {"rules": contents.rules, "cases": _entries(contents)}
    return manifest | {"digest": release_digest(manifest)}


def _entries(contents: Contents) -> list[dict[str, Any]]:
    by_id = {each.case_id: each for each in contents.revisions}
    return [
        {
            "id": case_id,
            "digest": case_digest(by_id[case_id].salt or "", line),
            "salt": by_id[case_id].salt,
            "proposal": proposal_id(by_id[case_id].proposal),
        }
        for case_id, line in contents.lines.items()
    ]


def _approval(proposal: Proposal) -> Approval:
    assert proposal.decision is not None
    return Approval(
        id=proposal.id,
        reason=proposal.latest.reason,
        evidence=proposal.latest.evidence,
        authors=proposal.authors,
        approver=proposal.decision.by,
        approved_at=proposal.decision.at,
        self_approved=proposal.decision.self_approved,
        signed_in=proposal.decision.signed_in,
    )


def _changes(before: Contents, after: Contents) -> Changes:
    # A case that was erased has left the parent's lines, and still counts as having been there.
    old = {each.case_id: each.line for each in before.revisions if each.case_id != RULES_ID}
    new = after.lines
    return Changes(
        added=tuple(case_id for case_id in new if case_id not in old),
        changed=tuple(case_id for case_id in new if old.get(case_id, new[case_id]) != new[case_id]),
        removed=tuple(sorted(old.keys() - new.keys())),
        rules=before.rules != after.rules,
    )


def _rubrics(contents: Contents) -> tuple[PinnedRubric, ...]:
    sources = (case["source"] for case in contents.holding("rubric_version"))
    used = {(each.get("rubric"), each.get("rubric_version")) for each in sources}
    known = sorted((name, version) for name, version in used if name and version)
    return tuple(PinnedRubric(name=name, version=version) for name, version in known)


def _distinct(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted({name for name in names if name}))
