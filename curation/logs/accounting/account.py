"""Counts by field the texts that reading left out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from curation.logs.accounting.field_paths import FindPersonal, shown_paths, without_data
from curation.logs.accounting.kept_text import KeptText, lost_texts
from curation.logs.accounting.logged_texts import ANY, Path, texts_around, texts_of
from curation.logs.accounting.unread_structures import unread_structures
from curation.logs.files.records import FileEntry
from curation.logs.normalize.conversations import ConversationDraft
from curation.model.left_out import LeftOutField, LeftOutSheet, LeftOutText

# A field, and whether it lies outside every conversation.
_Place = tuple[Path, bool]

_MOST_COUNTED, _MOST_REPORTED = 2_000, 100


class Account:
    """The running count of one reading. It holds no text, and can pass between processes."""

    def __init__(self, sheets: Iterable[LeftOutSheet] = ()) -> None:
        self._sheets = tuple(sheets)
        self._texts: Counter[_Place] = Counter()
        self._characters: Counter[_Place] = Counter()

    def add(self, draft: ConversationDraft) -> None:
        kept = KeptText(draft)
        self._count(lost_texts(draft, kept), draft.subject, outside=False)
        self._count(unread_structures(draft, kept), draft.subject, outside=False)
        for entry in draft.entries or [draft.entry]:
            around = texts_around(entry).items()
            self._count({text: path for text, path in around if not kept.holds(text)}, outside=True)

    def add_skipped(self, entries: Sequence[FileEntry]) -> None:
        """Count records that made no conversation, such as a trace that involves no model."""
        texts: dict[str, Path] = {}
        for entry in entries:
            texts |= texts_of(entry)
        self._count(texts, outside=True)

    def merge(self, other: "Account") -> None:
        for place, texts in other._texts.items():
            self._note(place, texts, other._characters[place])

    def report(self, find_personal: FindPersonal) -> LeftOutText:
        """Name the fields, largest first. A key that may be personal, or one of many, becomes *."""
        shown = Account()
        names = shown_paths({path for path, _ in self._texts}, find_personal)
        for place, length in self._characters.most_common():
            path, outside = place
            is_listed = len(shown._texts) < _MOST_REPORTED or (names[path], outside) in shown._texts
            shown._note((names[path] if is_listed else (ANY,), outside), self._texts[place], length)
        fields = (
            LeftOutField(
                field=".".join(path) or ANY,
                texts=shown._texts[path, outside],
                characters=characters,
                outside_conversations=outside,
            )
            for (path, outside), characters in shown._characters.most_common()
        )
        return LeftOutText(fields=tuple(fields), sheets=self._sheets)

    def _count(self, texts: Mapping[str, Path], subject: object = None, *, outside: bool) -> None:
        for text, path in texts.items():
            self._note((without_data(path, subject), outside), 1, len(text))

    def _note(self, place: _Place, texts: int, characters: int) -> None:
        path, outside = place
        # Keys can be as many as the records, so memory is bounded by counting them together.
        if len(self._texts) >= _MOST_COUNTED and place not in self._texts:
            has_room = (
                len(self._texts) < 2 * _MOST_COUNTED or ((*path[:1], ANY), outside) in self._texts
            )
            place = ((*path[:1], ANY) if has_room and path[1:] else (ANY,)), outside
        self._texts[place] += texts
        self._characters[place] += characters
