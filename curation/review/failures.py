"""What failed in each conversation, once its reviewers' labels are taken together."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from curation.model.rubric import Rubric
from curation.model.votes import Vote
from curation.review.failure_reports import Failure
from curation.review.label_validation import failed_questions

# Only the first is a fail. A conversation as a whole gets the earliest that any question has.
Finding = Literal["failed", "tied", "unclear", "passed", "inapplicable"]
_GRAVEST_FIRST = get_args(Finding)


@dataclass(frozen=True)
class ReviewedConversation:
    """One reviewed conversation. It counts once, however many people labelled it.

    `findings` has the team's answer to each question that can fail. The labels' categories include
    those that a curator applied. A conversation that was only skipped has no labels.
    """

    id: str
    rubric: Rubric
    labels: tuple[Vote, ...]
    findings: Mapping[str, Finding]

    @property
    def overall(self) -> Finding:
        return min(self.findings.values(), key=_GRAVEST_FIRST.index, default="inapplicable")

    @cached_property
    def categories(self) -> frozenset[str]:
        upheld = (label for label in self.labels if label.categories and not self._overrules(label))
        return frozenset(name for label in upheld for name in label.categories)

    def finding(self, failure: Failure) -> Finding:
        if failure.kind == "question":
            return self.findings.get(failure.name, "unclear")
        if not self.labels:
            return "unclear"
        return "failed" if failure.name in self.categories else "passed"

    def _overrules(self, label: Vote) -> bool:
        """Whether the team upheld none of the label's fails, so that its categories are dropped."""
        findings = {
            self.findings[each.key] for each in failed_questions(self.rubric, label.answers)
        }
        return bool(findings) and not findings & {"failed", "tied"}
