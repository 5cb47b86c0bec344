"""What an edit does to each question, and so to the answers already given."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Literal

from pydantic import AwareDatetime

from curation.model.record import Record
from curation.model.rubric import Question, Rubric
from curation.model.rubric_answers import answer_key

# Whether a correction already links two digests.
Linked = Callable[[str, str], bool]

# By difflib's ratio. "graet" and "great" have 0.8, and "bad" and "good" 0.3.
_MIN_LIKENESS = 0.6


class QuestionChange(Record):
    """How a question differs from the version before.

    A `correctable` one can be declared a correction, which makes it `corrected`. That is one that
    was reworded, or whose options were only respelled.
    """

    key: str
    change: Literal["added", "removed", "reworded", "corrected", "new_options", "new_passing"]
    correctable: bool = False


class VersionReport(Record):
    version: int
    created_by: str
    created_at: AwareDatetime
    queues: tuple[str, ...]
    changes: tuple[QuestionChange, ...]


def changes_between(old: Rubric, new: Rubric, linked: Linked) -> list[QuestionChange]:
    changed = [change_of(old.question(each.key), each, linked) for each in new.questions]
    removed = [each.key for each in old.questions if new.question(each.key) is None]
    return [*filter(None, changed), *(QuestionChange(key=key, change="removed") for key in removed)]


def change_of(old: Question | None, new: Question, linked: Linked) -> QuestionChange | None:
    if old is None:
        return QuestionChange(key=new.key, change="added")
    is_alike = (old.kind, old.minimum, old.maximum) == (new.kind, new.minimum, new.maximum)
    if not is_alike or not _are_respelled(old.options, new.options):
        return QuestionChange(key=new.key, change="new_options")
    if old.digest() != new.digest():
        if linked(old.digest(), new.digest()):
            return QuestionChange(key=new.key, change="corrected")
        is_reworded = old.options == new.options
        return QuestionChange(
            key=new.key, change="reworded" if is_reworded else "new_options", correctable=True
        )
    if set(old.passing) != set(new.passing):
        return QuestionChange(key=new.key, change="new_passing")
    return None


def _are_respelled(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether each new option is the old one in its place, but for a slip of the pen."""
    if len(old) != len(new):
        return False
    known = [answer_key(each) for each in old]
    return all(
        was == now
        or (
            get_close_matches(answer_key(now), known, 1, _MIN_LIKENESS) == [answer_key(was)]
            and re.findall(r"\d+", was) == re.findall(r"\d+", now)
        )
        for was, now in zip(old, new, strict=True)
    )


def describe_change(change: QuestionChange) -> str:
    return f"'{change.key}' {_CONSEQUENCES[change.change]}"


_CONSEQUENCES = {
    "added": "is new.",
    "removed": "was removed. Earlier queues still ask it.",
    "reworded": "was reworded, so new answers are not compared with earlier ones.",
    "corrected": "was corrected. Earlier answers stay comparable.",
    "new_options": "has other options, so new answers are not compared with earlier ones.",
    "new_passing": "has other passing answers. Earlier answers stay comparable.",
}
