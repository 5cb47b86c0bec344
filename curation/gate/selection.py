"""Which cases a run takes, and which of their checks count."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curation.checks.base import Check
from curation.checks.kinds.criterion import Criterion, Standing
from curation.checks.kinds.judge import JudgeCheck
from curation.golden.case import Case
from curation.golden.releases.loader import Release
from curation.model.digests import digest_of


@dataclass(frozen=True)
class Selection:
    """The cases to run: those with any of `tags`, if given, and none of `skipped_tags`."""

    tags: tuple[str, ...] = ()
    skipped_tags: tuple[str, ...] = ()
    deterministic: bool = False

    def takes(self, case: Case) -> bool:
        wanted = not self.tags or any(tag in case.tags for tag in self.tags)
        return wanted and not any(tag in case.tags for tag in self.skipped_tags)

    def untested_tags(self, planned: Sequence["PlannedCase"]) -> list[str]:
        """The tags that were asked for, and that no case to be tested has."""
        tested = {tag for each in planned if each.is_scored for tag in each.case.tags}
        return [tag for tag in self.tags if tag not in tested]


class PlannedCase(NamedTuple):
    """A case with its checks. `plain` ones need no model, and `advisory` ones decide nothing.

    `standings` are those of its criteria, and `grader` is the version that answers them. Without a
    grader they are among no checks, as nothing could run them.
    """

    case: Case
    plain: tuple[Check, ...]
    trusted: tuple[Check, ...] = ()
    advisory: tuple[Check, ...] = ()
    standings: tuple[Standing, ...] = ()
    grader: str = ""

    @property
    def checks(self) -> tuple[Check, ...]:
        return (*self.plain, *self.trusted, *self.advisory)

    @property
    def is_scored(self) -> bool:
        return bool(self.plain or self.trusted)

    def digest(self, *, with_judges: bool = True) -> str:
        """A digest of what decides the case's score. Advisory checks are left out."""
        counted = (*self.plain, *self.trusted) if with_judges else self.plain
        digest = self.case.model_copy(update={"expect": None, "checks": counted}).test_digest()
        is_graded = with_judges and "proven" in self.standings
        return (digest_of([digest, self.grader]) if is_graded else digest)[:32]


def plan_cases(release: Release, selection: Selection) -> list[PlannedCase]:
    return [_planned(release, case, selection) for case in release.cases if selection.takes(case)]


def _planned(release: Release, case: Case, selection: Selection) -> PlannedCase:
    checks = case.all_checks(release.shared_checks)
    plain = tuple(check for check in checks if not isinstance(check, JudgeCheck | Criterion))
    if selection.deterministic or len(plain) == len(checks):
        return PlannedCase(case, plain)
    judged = [check for check in checks if isinstance(check, JudgeCheck)]
    criteria = case.criteria(release.shared_checks)
    standings = tuple(release.proof(case, each).standing for each in criteria)
    grader = release.manifest.grader if criteria else None
    trusted: tuple[Check, ...] = (
        *(check for check in judged if release.trusts(check.judge, check.version)),
        *(each for each, standing in zip(criteria, standings, strict=True) if standing == "proven"),
    )
    asked: list[Check] = [*judged, *(criteria if grader else ())]
    advisory = tuple(each for each in asked if each not in trusted)
    return PlannedCase(case, plain, trusted, advisory, standings, grader.version if grader else "")
