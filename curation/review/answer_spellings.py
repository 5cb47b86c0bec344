"""Finds the option of a question that an imported answer spells."""

import re
from collections.abc import Mapping

from curation.model.comparison import systems_of
from curation.model.question_kinds.multi import SEPARATOR, Multi
from curation.model.question_kinds.preference import TIE, Preference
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
    r"((response|reply|model|system|output|answer|completion|option)[_-]?)?(?P<side>[ab12])"
    r"(_(is_)?better|_wins)?"
)
_TIE = re.compile(r"tie(_?\(.*\))?|tied|draw|equal|same|a=b|both_?(good|bad)")


def answer_meant(
    question: Question, text: str, metadata: Mapping[str, object] | None = None
) -> str | None:
    """Find the option or reserved answer, such as the only yes for `Y`, or `4` for `4/5`.

    With the `metadata` of a comparison, a preference may name the system that won.
    """
    if spelled := question.answer_spelled(text):
        return spelled
    if question.kind == Preference.name:
        return _side_meant(answer_key(text), metadata or {})
    if question.kind == Multi.name:
        return _choices_meant(question, text)
    return _option_meant(question, answer_key(text)) if question.options else None


def _side_meant(key: str, metadata: Mapping[str, object]) -> str | None:
    # Names come first, because the column `response1` may have been read as the side b.
    if named := [side for side, name in systems_of(metadata).items() if answer_key(name) == key]:
        return named[0] if len(named) == 1 else None
    if found := _SIDE.fullmatch(key):
        return "a" if found["side"] in "a1" else "b"
    return TIE if _TIE.fullmatch(key) else None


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
