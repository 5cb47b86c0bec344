"""Finds the option of a question that an imported answer spells."""

from curation.model.rubric import Question
from curation.model.rubric_answers import (
    WRITTEN_RATING,
    AnswerRow,
    answer_key,
    is_placeholder,
    point_in,
    yes_or_no_among,
)


def answer_meant(question: Question, text: str) -> str | None:
    """Find the option or reserved answer, such as the only yes for `Y`, or `4` for `4/5`."""
    if spelled := question.answer_spelled(text):
        return spelled
    key = answer_key(text)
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
