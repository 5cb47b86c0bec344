"""The notes that a label holds, and what a group of them suggests: a name and a question."""

import re
import textwrap
from collections.abc import Sequence

from curation.model.conversation import PLACEHOLDER
from curation.model.label import LabelContent
from curation.model.record import Record
from curation.model.rubric import Rubric

# A note's key tells it from the other notes of its label.
MAIN_NOTE = "note"
_LONGEST_KEY = 30


class Suggestion(Record):
    """A group of similar notes. Its `id` stays the same while the group has the same notes.

    `note_ids` has them all, the most typical first, and `notes` quotes a few. `name` comes from
    those, and `words` are its words. `category` is one that most of the notes already have,
    and `counted` says how many do.
    """

    id: str
    name: str
    words: tuple[str, ...]
    labels: int
    conversations: int
    notes: tuple[str, ...]
    note_ids: tuple[str, ...]
    category: str | None
    counted: int


class NoteGroups(Record):
    """The ids of notes, grouped by meaning. `unread` ones are older than those that were read."""

    groups: tuple[tuple[str, ...], ...]
    ungrouped: tuple[str, ...]
    unread: int


def span_key(place: int) -> str:
    return f"span:{place}"


def notes_of(label: LabelContent, rubric: Rubric) -> dict[str, str]:
    """A label's main note, written answers and span notes, by key."""
    notes = {MAIN_NOTE: label.note}
    notes |= {f"answer:{key}": text for key, text in rubric.written(label.answers).items()}
    notes |= {span_key(place): each.note for place, each in enumerate(label.span_notes)}
    return {key: text for key, text in notes.items() if text}


def name_from(notes: Sequence[str], longest: int) -> str:
    """The first note that can be a category's name as it is, or else the start of the first."""
    names = [_on_one_line(each).replace(";", ",").rstrip(".。!") for each in notes]
    name = next((each for each in names if 0 < len(each) <= longest), next(iter(names), ""))
    name = next(iter(textwrap.wrap(name, longest)), "")
    return (name[:1].upper() + name[1:])[:longest]


def key_from(name: str, rubric: Rubric) -> str:
    """A question's key that recalls the name, and that the rubric does not have yet."""
    words = " ".join(re.findall(r"[a-z0-9]+", name.casefold())) or "fault"
    key = textwrap.wrap(words, _LONGEST_KEY)[0].replace(" ", "_")
    numbered = (f"{key}_{number}" for number in range(2, len(rubric.questions) + 2))
    return next(each for each in (key, *numbered) if not rubric.question(each))


def _on_one_line(note: str) -> str:
    # A placeholder means something only within its own conversation.
    return " ".join(PLACEHOLDER.sub("…", note).split())
