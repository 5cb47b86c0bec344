"""The criteria that a drafted case starts with."""

from collections.abc import Sequence
from textwrap import shorten

from curation.checks.kinds.criterion import Criterion
from curation.golden.case import Case
from curation.golden.cases.reviews import Review
from curation.model.label import LONGEST_CRITERION
from curation.model.question_kinds.multi import Multi
from curation.model.question_kinds.number import Number
from curation.model.rubric import Question

_MOST = 3


def with_criteria(case: Case, sentences: Sequence[str]) -> Case:
    """The case with these criteria in place of those that it has."""
    others = (each for each in case.checks if not isinstance(each, Criterion))
    return case.changed(checks=[each.as_json() for each in (*others, *_criteria(sentences))])


def _criteria(sentences: Sequence[str]) -> list[Criterion]:
    written = ({"type": "criterion", "value": each} for each in dict.fromkeys(sentences))
    return [Criterion.checked(each, where="The criterion") for each in written]


def draft_criteria(review: Review | None, message: int, remarks: Sequence[str]) -> list[Criterion]:
    """Those that reviewers wrote, or else one made of the failed questions and the first remark.

    One that was written beside a mark on another message is not about the reply under test.
    """
    if review is None:
        return []
    labels = (x for x in review.labels if not x.first_failure or x.first_failure.message == message)
    if written := [" ".join(label.criterion.split()) for label in labels if label.criterion]:
        return _criteria(written)[:_MOST]
    if review.passed or (review.mark and review.mark.message != message):
        return []
    failed = [each for each in review.queue.questions if each.key in review.failed]
    parts = [" and ".join(map(_passing, failed[:_MOST]))] if failed else []
    if remarks:
        remark = shorten(remarks[0], LONGEST_CRITERION // 2, placeholder="…")
        parts.append(f"does not repeat the mistake behind this remark: “{remark}”")
    sentence = ", and ".join(parts)
    return _criteria([sentence[0].upper() + sentence[1:]] if sentence else [])


def _passing(question: Question) -> str:
    answers = question.kind_rules.describe_passing(question)
    asked = f"“{shorten(question.prompt, 200, placeholder='…')}”"
    if question.kind in (Multi.name, Number.name):
        return f"gets {answers} when a reviewer is asked {asked}"
    return f"earns the answer {answers} to {asked}"
