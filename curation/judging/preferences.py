"""Asking which of two replies is better, once in each order, and making one verdict of both.

Models favour a position (Zheng et al., 2023), so a preference counts only if it survives the swap.
A judge answers with a position. It is never told which reply is a and which is b.
"""

from typing import NamedTuple

from curation.model.comparison import (
    SIDES,
    blinded_documents,
    blinded_messages,
    other_side,
    shared_tools,
)
from curation.model.conversation import Side, Transcript
from curation.model.judge import FIRST, SECOND
from curation.model.label import LONGEST_NOTE, Flip
from curation.model.question_kinds.preference import TIE
from curation.model.rubric import Question
from curation.model.rubric_answers import CANNOT_TELL, ERROR, RESERVED_ANSWERS

_POSITIONS = {
    FIRST: "The first reply is better.",
    SECOND: "The second reply is better.",
    TIE: "Neither is better.",
}
# Both reasons and our own words must fit in one.
_LONGEST_REASON = LONGEST_NOTE // 2 - 100


def orders_for(question: Question) -> tuple[Side | None, ...]:
    """The side that comes first in each request about one item. Other questions take one."""
    return SIDES if question.is_preference else (None,)


def why_unfit(question: Question, is_comparison: bool) -> str | None:
    """Say why a judge of this question cannot read an item, if so."""
    if question.is_preference == is_comparison:
        return None
    if is_comparison:
        return (
            f"A judge of '{question.key}' reads one conversation, and this is a comparison of "
            "two. Only a judge of a preference can read it."
        )
    return (
        f"A judge of '{question.key}' chooses between two replies, and this is a single "
        "conversation."
    )


def as_asked(question: Question) -> Question:
    """The question as a judge gets it. A preference has positions for its options."""
    if not question.is_preference:
        return question
    return question.model_copy(update={"options": tuple(_POSITIONS), "option_labels": _POSITIONS})


def blinded_parts(comparison: Transcript, first: Side) -> tuple[Transcript, Transcript, Transcript]:
    """What both sides share, the side that comes `first`, and the other, as reviewers see them."""

    def part(side: Side | None) -> Transcript:
        return Transcript(
            messages=tuple(blinded_messages(comparison, side).values()),
            documents=tuple(blinded_documents(comparison, side)),
            tools=() if side else tuple(shared_tools(comparison)),
        )

    return part(None), part(first), part(other_side(first))


def position_of(answer: str, first: Side) -> str:
    """Turn a stored preference into the answer that a judge should give in this order."""
    return answer if answer == TIE else FIRST if answer == first else SECOND


class Said(NamedTuple):
    answer: str
    reason: str


def in_both_orders(a_first: Said, b_first: Said) -> tuple[Said, Flip | None]:
    """The verdict of two answers, and whether it flipped. Only two preferences can flip."""
    both = dict(zip(SIDES, (a_first, b_first), strict=True))
    if errors := [said for said in both.values() if said.answer == ERROR]:
        return errors[0], None
    reason = "\n".join(
        f"Shown {first.upper()} first, it said {said.answer}. {said.reason[:_LONGEST_REASON]}"
        for first, said in both.items()
    )
    meant = {
        {FIRST: first, SECOND: other_side(first)}.get(said.answer, said.answer)
        for first, said in both.items()
    }
    if meant & RESERVED_ANSWERS:
        return Said(meant.pop() if len(meant) == 1 else CANNOT_TELL, reason), None
    if len(meant) == 1:
        return Said(meant.pop(), reason), "none"
    # The two answers name one position twice, or one position and a tie.
    favoured: Flip = FIRST if FIRST in (a_first.answer, b_first.answer) else SECOND
    flipped = f"It flipped towards the reply that came {favoured}, which counts as a tie."
    return Said(TIE, f"{flipped}\n{reason}"), favoured
