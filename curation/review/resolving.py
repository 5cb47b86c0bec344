"""How reviewers' answers to one question become the team's answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from curation.errors import BadInput
from curation.model.label import Label, Resolution
from curation.model.queue import Item, Queue
from curation.model.resolving import Standing
from curation.model.rubric import Question
from curation.review.counting import current_labels


@dataclass(frozen=True)
class Disagreement:
    item: Item
    question: Question
    labels: tuple[Label, ...]

    @property
    def answers(self) -> list[str]:
        return [label.answers[self.question.key] for label in self.labels]

    def same_side_answer(self) -> str | None:
        """Where all pass or all fail: the commonest answer, and of equals the one listed first."""
        sides = {self.question.passes(answer) for answer in self.answers}
        if sides not in ({True}, {False}):
            return None
        votes = Counter(self.answers)
        return max(self.question.options, key=votes.__getitem__)


def settle(
    queue: Queue, items: Iterable[Item], history: Iterable[Label], decided: Iterable[Resolution]
) -> Iterator[Resolution | Disagreement]:
    """One outcome for each question of each item that has all its reviews, or has a decision."""
    decisions = {(each.item_id, each.question): each for each in decided}
    answered = defaultdict(list)
    for label in current_labels(history):
        if label.status == "answered":
            answered[label.item_id].append(label)
    for item in items:
        # Nobody else can answer in a closed queue, so there is nothing to wait for.
        complete = len(answered[item.id]) >= item.reviews_wanted or queue.closed_at is not None
        for question in queue.questions:
            labels = [label for label in answered[item.id] if question.key in label.answers]
            outcome = _outcome(item, question, labels) if complete and labels else None
            decision = decisions.get((item.id, question.key))
            if decision and _stands(decision, outcome):
                yield decision
            elif outcome:
                yield outcome


def _stands(decision: Resolution, outcome: Resolution | Disagreement | None) -> bool:
    """Nobody read what was accepted in bulk, so that lapses when a reviewer changes sides."""
    if decision.how != "same_side":
        return True
    if not isinstance(outcome, Disagreement):
        return False
    sides = {outcome.question.passes(answer) for answer in (decision.answer, *outcome.answers)}
    return len(sides) == 1


def _outcome(item: Item, question: Question, labels: Sequence[Label]) -> Resolution | Disagreement:
    answers = {label.answers[question.key] for label in labels}
    if len(answers) > 1:
        return Disagreement(item, question, tuple(labels))
    return Resolution(
        item_id=item.id,
        conversation_id=item.conversation_id,
        question=question.key,
        answer=answers.pop(),
        how="unanimous",
    )


def place_of(outcome: Resolution | Disagreement) -> tuple[str, str]:
    """The conversation's id and the question's key."""
    if isinstance(outcome, Resolution):
        return outcome.conversation_id, outcome.question
    return outcome.item.conversation_id, outcome.question.key


def standing_of(outcome: Resolution | Disagreement) -> Standing:
    if isinstance(outcome, Disagreement):
        return "split" if outcome.same_side_answer() is None else "same_side"
    return "accepted" if outcome.how == "same_side" else outcome.how


def reason_for(outcome: Resolution | Disagreement, answer: str, written: str) -> str:
    """Siding with a reviewer explains itself. Overruling everyone, or a decision, does not."""
    if written:
        return written
    key = place_of(outcome)[1]
    if isinstance(outcome, Resolution):
        raise BadInput(f"'{key}' was already settled. Give a reason for changing it.")
    if backers := [label.reviewer for label in outcome.labels if label.answers[key] == answer]:
        return f"Agrees with {', '.join(backers)}."
    raise BadInput(f"No reviewer gave that answer to '{key}'. Give a reason for it.")
