"""What failed in each conversation, once its reviewers' labels are taken together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from curation.model.failures import Failure
from curation.model.label import Resolution
from curation.model.queue import Item, Queue
from curation.model.resolving import ShownLabel
from curation.model.rubric import Question
from curation.review.validity import failed_questions

# "left_out" is not applicable, cannot tell or unanswered. Neither it nor a tie is a fail.
Finding = Literal["failed", "passed", "left_out", "tied"]


@dataclass(frozen=True)
class Reading:
    """One reviewed conversation. It counts once, however many people labelled it."""

    item: Item
    labels: tuple[ShownLabel, ...]
    findings: Mapping[str, Finding]
    categories: frozenset[str]

    @property
    def overall(self) -> Finding:
        in_order: tuple[Finding, ...] = ("failed", "tied", "passed")
        return next((each for each in in_order if each in self.findings.values()), "left_out")

    def finding(self, failure: Failure) -> Finding:
        if failure.kind == "question":
            return self.findings[failure.name]
        return "failed" if failure.name in self.categories else "passed"


def readings_of(
    queue: Queue,
    items: Iterable[Item],
    labels: Iterable[ShownLabel],
    resolutions: Iterable[Resolution],
) -> list[Reading]:
    answered = defaultdict(list)
    for label in labels:
        if label.status == "answered":
            answered[label.item_id].append(label)
    resolved = {(each.item_id, each.question): each.answer for each in resolutions}
    return [
        _reading(queue, item, answered[item.id], resolved) for item in items if answered[item.id]
    ]


def _reading(
    queue: Queue, item: Item, labels: Sequence[ShownLabel], resolved: Mapping[tuple[int, str], str]
) -> Reading:
    findings = {
        question.key: _finding(question, labels, resolved.get((item.id, question.key)))
        for question in queue.questions
    }
    upheld = (label for label in labels if not _overruled(queue, label, findings))
    categories = frozenset(name for label in upheld for name in label.all_categories)
    return Reading(item, tuple(labels), findings, categories)


def _finding(question: Question, labels: Sequence[ShownLabel], resolution: str | None) -> Finding:
    """The resolution, else the majority, with answers turned into pass or fail before the vote."""
    answers = (
        [resolution] if resolution else [each.answers.get(question.key, "") for each in labels]
    )
    sides = [question.passes(answer) for answer in answers]
    passes, fails = sides.count(True), sides.count(False)
    if passes == fails:
        return "tied" if fails else "left_out"
    return "failed" if fails > passes else "passed"


def _overruled(queue: Queue, label: ShownLabel, findings: Mapping[str, Finding]) -> bool:
    """A label's categories explain its fails, so they go when the team upholds none of those."""
    failed = failed_questions(queue.rubric.rubric, label.answers)
    return bool(failed) and all(findings[each.key] in ("passed", "left_out") for each in failed)
