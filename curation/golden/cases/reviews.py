"""What review found in one conversation, as far as a golden case needs it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from curation.golden.case import Case
from curation.golden.cases.copies import is_about_substance, wording_of
from curation.model.comparison import SIDES
from curation.model.conversation import Message, Side, Transcript
from curation.model.counted_labels import answered_labels
from curation.model.label import FirstFailure, Label, Resolution
from curation.model.output import Output
from curation.model.queue import Queue
from curation.model.rubric import Rubric
from curation.model.rubric_answers import NOT_APPLICABLE


@dataclass(frozen=True)
class Review:
    """One item's answered labels and the team's answers. `reason` is why it was flagged."""

    queue: Queue
    labels: tuple[Label, ...]
    resolved: dict[str, str]
    reason: str = ""

    @classmethod
    def of(
        cls, queue: Queue, history: Iterable[Label], resolved: Iterable[Resolution], reason: str
    ) -> "Review":
        labels = tuple(answered_labels(history))
        answers = {each.question: each.answer for each in resolved}
        return cls(queue, labels, answers, reason if queue.kind == "flagged" else "")

    @property
    def answers(self) -> dict[str, str]:
        """Each question's resolved answer. Until there is one, a failing answer is preferred."""
        answers = {}
        for question in self.queue.rubric.rubric.comparable:
            given = [
                each.answers[question.key] for each in self.labels if question.key in each.answers
            ]
            failing = [answer for answer in given if question.passes(answer) is False]
            if answer := self.resolved.get(question.key) or next(iter(failing or given), None):
                answers[question.key] = answer
        return answers

    @property
    def failed(self) -> tuple[str, ...]:
        answers = self.answers
        questions = (each for each in self.queue.questions if each.key in answers)
        return tuple(each.key for each in questions if each.passes(answers[each.key]) is False)

    @property
    def passed(self) -> bool:
        """Whether every pass-or-fail question that applies is resolved as a pass."""
        settled = [(each, self.resolved.get(each.key, "")) for each in self.queue.questions]
        counted = [(each, answer) for each, answer in settled if each.passing]
        sides = {each.passes(answer) for each, answer in counted if answer != NOT_APPLICABLE}
        return sides == {True}

    @property
    def preferred(self) -> Side | None:
        """The side of a comparison that won by the team's answers."""
        return side_preferred_by(self.queue.rubric.rubric, self.resolved)

    @property
    def remarks(self) -> list[str]:
        """What people wrote about it. Written answers count if the rubric asks nothing else."""
        rubric = self.queue.rubric.rubric
        remarks = [*(label.note for label in self.labels), self.reason]
        for label in self.labels:
            remarks += [each.note for each in label.span_notes]
            remarks += () if rubric.comparable else rubric.written(label.answers).values()
        return list(dict.fromkeys(filter(None, remarks)))

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(sorted({name for label in self.labels for name in label.categories}))

    @property
    def mark(self) -> FirstFailure | None:
        """The first failure that most reviewers marked. On a tie, it is the earliest."""
        marks = Counter(each.first_failure for each in self.labels if each.first_failure)
        return min(marks, key=lambda mark: (-marks[mark], mark.message), default=None)

    def failed_replies(self, transcript: Transcript) -> list[int]:
        """The replies that may be at fault: from the earliest mark on, or else all reviewed."""
        if not self.failed:
            return []
        replies = reply_indexes(transcript)
        if marks := [each.first_failure.message for each in self.labels if each.first_failure]:
            # A mark on one side of a comparison says nothing of the other.
            sides = [each.side for each in transcript.messages]
            return [
                index
                for index in replies
                if any(at <= index and sides[at] in (None, sides[index]) for at in marks)
            ]
        return replies[-1:] if self.queue.scope == "last_reply" else replies


def side_preferred_by(rubric: Rubric, answers: Mapping[str, str]) -> Side | None:
    """The side that won some preference and lost none, once every preference has an answer."""
    given = {answers.get(each.key) for each in rubric.questions if each.is_preference}
    winners = [side for side in SIDES if side in given]
    return winners[0] if len(winners) == 1 and None not in given else None


def reply_indexes(transcript: Transcript) -> list[int]:
    return [i for i, message in enumerate(transcript.messages) if message.role == "assistant"]


def as_output(message: Message) -> JsonValue:
    """A reply as `observed` or `reference` holds it: its text, or the message if it calls tools."""
    if not message.tool_calls:
        return message.content
    shown = message.as_json()
    return {key: shown[key] for key in ("role", "content", "tool_calls")}


def expects_a_failure(case: Case, transcript: Transcript, reviews: Sequence[Review]) -> bool:
    """Whether the case's reference is an output of this conversation that failed review."""
    failed = {index for review in reviews for index in review.failed_replies(transcript)}
    outputs = [as_output(transcript.messages[index]) for index in failed]
    cut = case.source.message
    # With its placeholders filled in, `observed` no longer reads like the stored reply.
    if failed and (cut is None or cut in failed or case.is_whole_run):
        outputs.append(case.observed)
    bare = any(is_about_substance(review.failed) for review in reviews)
    wordings = {wording_of(output, bare=bare) for output in outputs if output is not None}
    if case.reference is not None and wording_of(case.reference, bare=bare) in wordings:
        return True
    marks = (label.first_failure for each in reviews if each.failed for label in each.labels)
    return any(
        _repeats_call(case.reference, logged, mark.tool_call)
        for mark in marks
        if mark and mark.tool_call is not None and cut in (None, mark.message)
        for logged in (case.observed, as_output(transcript.messages[mark.message]))
    )


def _repeats_call(reference: JsonValue, logged: JsonValue, place: int) -> bool:
    """Whether the reference makes the tool call that was marked wrong, whatever its text."""
    wrong = (Output.of_example(logged).tool_calls or ())[place : place + 1]
    return any(call in wrong for call in Output.of_example(reference).tool_calls or ())
