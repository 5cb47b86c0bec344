"""What an edit does to each question, and so to the answers already given."""

from collections.abc import Callable
from typing import Literal

from pydantic import AwareDatetime

from curation.model.record import Record
from curation.model.rubric import Question, Rubric

# Whether a correction already links two digests.
Linked = Callable[[str, str], bool]


class QuestionChange(Record):
    """How a question differs from the version before.

    Only a `reworded` one can be declared a correction, which makes it `corrected`.
    """

    key: str
    change: Literal["added", "removed", "reworded", "corrected", "new_options", "new_passing"]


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
    if (old.kind, old.options) != (new.kind, new.options):
        return QuestionChange(key=new.key, change="new_options")
    if old.digest() != new.digest():
        corrected = linked(old.digest(), new.digest())
        return QuestionChange(key=new.key, change="corrected" if corrected else "reworded")
    if set(old.passing) != set(new.passing):
        return QuestionChange(key=new.key, change="new_passing")
    return None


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
