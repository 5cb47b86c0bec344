"""Decides whether a logged text reached its conversation, in whatever form."""

import re
from functools import cached_property

from curation.logs.accounting.logged_texts import Path, is_sizeable, leaves, texts_of
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.transcripts import spoken_lines
from curation.model.json_walk import strings_in

_CODE_POINT = re.compile(r"(?<!\\)\\++u([0-9a-fA-F]{4})")
_ESCAPE = re.compile(r"\\+([nrt]?)")
# Where one text may end and another begin, in a transcript, a printed object or cut-off JSON.
_SEAM = re.compile(r"""\n|(?<!\\)\\++n|"|(?<!\w)'|'(?!\w)|</?\w+>|;base64,[\w+/=]+""")
_SPEAKER = re.compile(r"\A\S{1,20}( \S{1,20})?: ")
# Seeking every kept text inside every other would take too long in a very long conversation.
_MOST_SOUGHT = 500


class KeptText:
    """What was read of a conversation: its messages, documents, tools, metadata and scores."""

    def __init__(self, draft: ConversationDraft) -> None:
        scores = [dict(score) for score in draft.scores]
        about = [draft.id, draft.timestamp, draft.thread, draft.subject]
        self._parts = [draft.messages, draft.documents, draft.tools, draft.metadata, scores, about]
        self._whole = set(strings_in(self._parts))

    def holds(self, text: str) -> bool:
        """Whether the text was kept whole, as a part of another, or in pieces.

        A text that only resembles a kept one, as an expected answer may, was not kept.
        """
        if text in self._whole or _plain(text) in self._joined or self._holds_turns(text):
            return True
        pieces = [piece for each in _SEAM.split(text) if (piece := _plain(each))]
        rests = [self._rest_of(piece) for piece in pieces]
        is_in_pieces = rests != pieces or text.startswith(('{"', '[{"'))
        # Single words between seams are the keys and marks that held the pieces together.
        return is_in_pieces and not is_sizeable(
            " ".join(each for each in rests if _has_words(each))
        )

    def holds_value(self, text: str) -> bool:
        """Whether a short text was kept as a value. It may be inside another by chance."""
        return text in self._whole or _plain(text) in self._texts

    def _holds_turns(self, text: str) -> bool:
        """Whether it is a transcript, of which only the times and speakers were not kept."""
        lines, kept = spoken_lines(text), f"\0{self._joined}"
        return bool(lines) and all(
            (line.speaker and f"\0{_plain(line.rest)}" in kept) or _plain(line.text) in kept
            for line in lines
        )

    def _rest_of(self, piece: str) -> str:
        for each in (piece, _SPEAKER.sub("", piece)):
            if (_has_words(each) and each.rstrip(".… ") in self._joined) or each in self._whole:
                return ""
        for kept in self._longest_first:
            piece = piece.replace(kept, "")
        return piece

    @cached_property
    def _texts(self) -> set[str]:
        inner = (value for _, value in leaves(self._parts) if isinstance(value, str))
        return set(map(_plain, self._whole.union(inner)))

    @cached_property
    def _joined(self) -> str:
        return "\0".join(self._texts)

    @cached_property
    def _longest_first(self) -> list[str]:
        texts = sorted(filter(is_sizeable, self._texts), key=lambda text: (-len(text), text))
        return texts[:_MOST_SOUGHT]


def lost_texts(draft: ConversationDraft, kept: KeptText) -> dict[str, Path]:
    """Return the texts of a draft's own records that it lacks, with their fields."""
    logged: dict[str, Path] = {}
    for entry in draft.entries or [draft.entry]:
        for text, path in texts_of(entry).items():
            logged.setdefault(text, path)
    return {text: path for text, path in logged.items() if not kept.holds(text)}


def _plain(text: str) -> str:
    """Undo escapes and even out spaces, which differ between the copies of one text."""
    if "\\" in text:
        text = _CODE_POINT.sub(lambda code: chr(int(code[1], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _ESCAPE.sub(lambda escape: " " * bool(escape[1]), text)
    return " ".join(text.split())


def _has_words(piece: str) -> bool:
    return " " in piece.strip() or not piece.isascii()
