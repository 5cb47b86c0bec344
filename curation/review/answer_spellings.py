"""Finds the option of a question that an imported answer spells."""

import re
from collections.abc import Mapping

from curation.errors import BadInput
from curation.model.comparison import SIDES, names_of, other_side
from curation.model.conversation import Side
from curation.model.question_kinds.multi import SEPARATOR, Multi
from curation.model.question_kinds.preference import TIE
from curation.model.rubric import Question
from curation.model.rubric_answers import (
    NOTHING,
    WRITTEN_RATING,
    AnswerRow,
    answer_key,
    is_placeholder,
    point_in,
    yes_or_no_among,
)

# As keys. A 0 is left out, since it is a tie in some tables and the first reply in others.
_SIDE = re.compile(
    r"((response|reply|model|system|output|answer|completion|option|prompt|variant)[_-]?)?(?P<side>[ab12])"
    r"(_(is_)?better|_wins)?"
)
_TIE = re.compile(r"tie(_?\(.*\))?|tied|draw|equal|same|a=b|both_?(good|bad)")


def answer_meant(question: Question, text: str) -> str | None:
    """Find the option or reserved answer, such as the only yes for `Y`, or `4` for `4/5`."""
    if spelled := question.answer_spelled(text):
        return spelled
    if question.kind == Multi.name:
        return _choices_meant(question, text)
    return _option_meant(question, answer_key(text)) if question.options else None


def answer_in_row(
    question: Question, row: AnswerRow, metadata: Mapping[str, object], where: str
) -> str | None:
    """Find a row's answer. A preference goes by the `metadata` of its comparison."""
    key = answer_key(row.answer)
    # Only Goldsift's own exports have a digest, and their a and b are the stored sides.
    if not question.is_preference or (row.question_digest and key in SIDES):
        return answer_meant(question, row.answer)
    names = {side: set(map(answer_key, names_of(metadata, side))) for side in SIDES}
    is_swapped = any(_side_in(name) == other_side(side) for side in SIDES for name in names[side])
    if is_swapped and key in SIDES:
        raise BadInput(
            f"{where}, line {row.line}: this item's second reply was read as its side a, so "
            f"'{key}' could mean either reply. Name the winning system in the table, or make the "
            "queue with the replies in the order that the table has in mind."
        )
    if len(named := [side for side in SIDES if key in names[side]]) == 1:
        return named[0]
    if side := _side_in(key):
        return other_side(side) if is_swapped else side
    return TIE if _TIE.fullmatch(key) else answer_meant(question, row.answer)


def _side_in(key: str) -> Side | None:
    found = _SIDE.fullmatch(key)
    return None if not found else "a" if found["side"] in "a1" else "b"


def _choices_meant(question: Question, text: str) -> str | None:
    """Read a list as a form or a script saves it: `late, rude`, or `['late', 'rude']`."""
    shown = {answer_key(label): option for option, label in question.option_labels.items()}
    for separators in (r"[;|\n]", r"[;|\n,]"):
        names = (each.strip(" '\"") for each in re.split(separators, text.strip("[]")))
        listed = SEPARATOR.join(shown.get(answer_key(each), each) for each in names)
        if chosen := question.kind_rules.spelled(question, listed if text != "[]" else NOTHING):
            return chosen
    return None


def _option_meant(question: Question, key: str) -> str | None:
    options = {answer_key(option): option for option in question.options}
    shown = {answer_key(label): option for option, label in question.option_labels.items()}
    if key in shown:
        return shown[key]
    if (point := point_in(key)) and (written := WRITTEN_RATING.fullmatch(key)):
        # `4/10` is not the 4 of a scale that ends at 5, nor `1 - good` its 1 if good is its 5.
        is_on_scale = written["top"] in (None, answer_key(question.options[-1]))
        option = options.get(point) if is_on_scale else None
        return option if shown.get(written["words"], option) == option else None
    meant = yes_or_no_among([*options, key])
    same = [options[each] for each in options if key in meant and meant.get(each) is meant[key]]
    return same[0] if len(same) == 1 else None


def is_left_blank(question: Question, row: AnswerRow) -> bool:
    """Whether a cell is empty, or only holds a place as `-` and `TBD` do."""
    is_mark = is_placeholder(answer_key(row.answer))
    return row.blank or (is_mark and question.answer_spelled(row.answer) is None)
