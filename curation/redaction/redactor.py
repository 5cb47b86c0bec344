"""The one way from raw text to text that may be stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from curation.errors import GoldsiftError, RedactionFailed
from curation.model.conversation import RawConversation, RedactedConversation, Rejection, Transcript
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.custom.custom_rules import CustomRules
from curation.redaction.detector import Detector
from curation.redaction.draft import Draft
from curation.redaction.findings import Finding
from curation.redaction.ner.languages import refuse_unreadable
from curation.redaction.ner.model import shared_model
from curation.redaction.text.fields import METADATA, Text, texts_of, with_texts

_Result = TypeVar("_Result")
_MOST_ROUNDS = 12
_SCANNED = 500
# An entry of a PostgreSQL index holds 2,700 bytes. A longer id is replaced, as a personal one is.
_LONGEST_ID_BYTES = 2000


class Redactor:
    """Replaces personal data with numbered placeholders, or raises `RedactionFailed`.

    It is safe to share between threads. A result depends on its input and the settings alone.
    Making one raises `BadInput` for bad settings, and `Unavailable` without the NER model.
    """

    def __init__(self, settings: RedactionSettings) -> None:
        self.settings = settings
        self._rules = CustomRules(settings)
        model = shared_model(settings.model_folder)
        self._lexicon = model.lexicon
        self._detector = Detector(model, self._rules)

    def redact(self, raw: RawConversation) -> RedactedConversation:
        return self.redact_with_notes(raw, ())[0]

    def redact_many(
        self, raws: Iterable[RawConversation]
    ) -> list[RedactedConversation | Rejection]:
        """One result for each, in order. One that fails is rejected alone."""
        batch = list(raws)
        try:
            return [redacted for redacted, _ in _failing_closed(lambda: self._redact(batch, ()))]
        except RedactionFailed as error:
            if len(batch) == 1:
                return [Rejection(origin=batch[0].origin, cause=str(error))]
        return [result for raw in batch for result in self.redact_many([raw])]

    def redact_with_notes(
        self, raw: RawConversation, notes: Sequence[str]
    ) -> tuple[RedactedConversation, list[str]]:
        """For notes that arrive with the conversation: a value in both has one placeholder."""
        return _failing_closed(lambda: self._redact([raw], notes))[0]

    def redact_texts(
        self,
        texts: Sequence[str | Text],
        *,
        after: Transcript | None = None,
        teammates: Sequence[str] = (),
    ) -> list[str]:
        """One numbering over all the texts, from after the highest placeholder in `after`.

        The names of `teammates` stay in the texts that are comments.
        """
        given = [Text(text) if isinstance(text, str) else text for text in texts]
        return _failing_closed(
            lambda: self._rewrite(given, texts_of(after) if after else [], teammates)
        )

    def scan(self, text: str) -> list[Finding]:
        """What a redaction would replace, in order. Placeholders are not findings."""
        return self.scan_many([text])[0]

    def scan_many(self, texts: Sequence[str]) -> list[list[Finding]]:
        """As `scan` for each text on its own, with the model run in batches."""
        batches = (texts[start : start + _SCANNED] for start in range(0, len(texts), _SCANNED))
        return _failing_closed(lambda: [found for batch in batches for found in self._scan(batch)])

    def _scan(self, texts: Sequence[str]) -> Iterator[list[Finding]]:
        drafts = [Draft([Text(text)], self._lexicon, self._rules) for text in texts]
        detected = self._detector.find(query for draft in drafts for query in draft.queries())
        for draft in drafts:
            yield [
                Finding(kind, *piece.view.source_span(start, end))
                for piece, findings in draft.findings(detected)[0]
                for kind, start, end in findings
            ]

    def _rewrite(self, texts: list[Text], after: list[Text], teammates: Sequence[str]) -> list[str]:
        draft = Draft(texts, self._lexicon, self._rules, after=after, teammates=teammates)
        self._finish([draft])
        return draft.texts

    def _redact(
        self, raws: Sequence[RawConversation], notes: Sequence[str]
    ) -> list[tuple[RedactedConversation, list[str]]]:
        drafts = []
        for raw in raws:
            texts = [*texts_of(raw), *map(Text, notes), Text(raw.id or "", "id", within=METADATA)]
            drafts.append(Draft(texts, self._lexicon, self._rules, subject=raw.subject))
        self._finish(drafts)
        for draft in drafts:
            plain = dict.fromkeys(query.text for query in draft.queries())
            refuse_unreadable(plain, self.settings.allow_languages, self._lexicon)
        return [
            (_redacted(raw, draft.texts), draft.texts[-1 - len(notes) : -1])
            for raw, draft in zip(raws, drafts, strict=True)
        ]

    def _finish(self, drafts: list[Draft]) -> None:
        for _ in range(_MOST_ROUNDS):
            detected = self._detector.find(query for draft in drafts for query in draft.queries())
            if not (drafts := [draft for draft in drafts if draft.advance(detected)]):
                return
        raise RedactionFailed("Redaction kept finding more. Check the patterns in the settings.")


def _redacted(raw: RawConversation, texts: list[str]) -> RedactedConversation:
    clean = with_texts(raw, texts)
    keeps_id = texts[-1] == raw.id and 0 < len(texts[-1].encode()) <= _LONGEST_ID_BYTES
    return RedactedConversation(
        id=raw.id if keeps_id else None,
        timestamp=raw.timestamp,
        metadata=clean.metadata,
        messages=clean.messages,
        documents=clean.documents,
        tools=clean.tools,
    )


def _failing_closed(work: Callable[[], _Result]) -> _Result:
    """Fail closed, and with nothing chained: a library's error may quote the text."""
    try:
        return work()
    except GoldsiftError as error:
        failure = type(error)(str(error))
    except Exception as error:
        failure = RedactionFailed(f"Redaction failed ({type(error).__name__}).")
    raise failure
