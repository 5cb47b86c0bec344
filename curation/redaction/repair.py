"""Restores words to stored text that were redacted before the settings allowed them."""

import re
from collections.abc import Sequence

from curation.model.conversation import Conversation, Transcript
from curation.redaction.findings import REMOVED
from curation.redaction.marks.fingerprints import STAND_IN, replaced_in
from curation.redaction.repeats import tokens_of
from curation.redaction.text.fields import texts_of, with_texts
from curation.redaction.text.views import plain_text


class AllowedWords:
    def __init__(self, never_remove: Sequence[str]) -> None:
        phrases = {tokens_of(plain_text(phrase)) for phrase in never_remove} - {()}
        self._phrases = [" ".join(phrase) for phrase in phrases]
        self._words = {word for phrase in phrases for word in phrase}

    def __bool__(self) -> bool:
        return bool(self._words)

    def count_in(self, transcript: Transcript) -> int:
        """Count the allowed phrases. If a log has more than its stored text, redact it again."""
        text = " ".join(tokens_of(plain_text("\n".join(t.text for t in texts_of(transcript)))))
        return sum(text.count(phrase) for phrase in self._phrases)

    def put_back(self, stored: Conversation, fresh: Conversation) -> Conversation:
        """Restore allowed words from `fresh`, which is the same log as it is redacted today.

        So the other placeholders keep the numbers by which notes know them.
        """
        today = iter(texts_of(fresh))
        pairs = ((each, next(today, each)) for each in texts_of(stored))
        return with_texts(stored, [self._repaired(old.text, new.text) for old, new in pairs])

    def _repaired(self, stored: str, fresh: str) -> str:
        values = iter(value for _, value in replaced_in(fresh, stored))

        def restored(stand_in: re.Match[str]) -> str:
            value = next(values, "")
            words = set(tokens_of(plain_text(value)))
            is_marked = stand_in[0].startswith(f"<{REMOVED}_")
            is_allowed = words and words <= self._words and '"' not in value and not is_marked
            return STAND_IN.sub(stand_in[0], value) if is_allowed else stand_in[0]

        return STAND_IN.sub(restored, stored)
