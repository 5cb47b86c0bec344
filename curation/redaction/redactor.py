"""The redactor. All raw text must pass through it before it is stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from curation.errors import GoldsiftError, RedactionFailed
from curation.model.conversation import RawConversation, RedactedConversation, Rejection, Transcript
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.custom.custom_rules import CustomRules, Teammates
from curation.redaction.detector import Detector, Query
from curation.redaction.findings import REMOVED, Finding
from curation.redaction.ner.embedder import SentenceEmbedder
from curation.redaction.ner.languages import refuse_unreadable
from curation.redaction.ner.model import shared_model
from curation.redaction.placeholders import Placeholders
from curation.redaction.repeats import JoinedNames, KnownValues, Match
from curation.redaction.rules.cues import cue_of_key, cues_asked_for
from curation.redaction.text.fields import COMMENT, METADATA, Text, texts_of, with_texts
from curation.redaction.text.pieces import Piece, pieces_of
from curation.redaction.text.sentences import is_english
from curation.redaction.text.views import plain_text
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import Lexicon

_Found = list[tuple[Piece, list[Finding]]]
_LONGEST_ANSWER = 100


class Draft:
    """A redaction in progress. Call `queries` and `advance` in turn until nothing changes.

    A placeholder changes how the words around it read, so one round can uncover more. Going on
    until a round finds nothing is what makes a second redaction change nothing.
    """

    def __init__(
        self,
        texts: Sequence[Text],
        lexicon: Lexicon,
        rules: CustomRules,
        *,
        subject: str | None = None,
        after: Sequence[Text] = (),
        teammates: Iterable[str] = (),
    ) -> None:
        self.texts = [text.text for text in texts]
        self._given = texts
        self._lexicon = lexicon
        self._rules = rules
        self._placeholders = Placeholders(text.text for text in (*texts, *after))
        self._pieces = [self._cut(text, text.text) for text in texts]
        self._subject = plain_text(subject or "").strip()
        self._known = KnownValues()
        self._joined = JoinedNames(lexicon)
        self._teammates = Teammates(teammates)
        self._seen: set[tuple[str, str]] = set()

    def _cut(self, given: Text, text: str) -> list[tuple[Piece, Query]]:
        asked = cues_asked_for(given.asked, text) if given.asked else ()
        cut = []
        for piece in pieces_of(text, given.key):
            cue = cue_of_key(piece, is_metadata=given.within == METADATA)
            lead = "" if cue else self._lead(given, piece)
            cue = cue or (given.within if piece.is_prose else "")
            cut.append((piece, Query(piece.view.text, cue, asked if piece.is_prose else (), lead)))
        return cut

    def _lead(self, given: Text, piece: Piece) -> str:
        """The non-English question or key that a short value answers, as context for the model."""
        if len(piece.view.text) > _LONGEST_ANSWER:
            return ""
        if piece.is_prose and given.asked:
            lead = plain_text(given.asked[-1][-_LONGEST_ANSWER:]).strip() + "\n"
        else:
            lead = f"{piece.keys[-1][-_LONGEST_ANSWER:]}: ".replace("_", " ") if piece.keys else ""
        return "" if is_english(lead, self._lexicon) else lead

    def queries(self) -> Iterator[Query]:
        return (query for pieces in self._pieces for _, query in pieces)

    def advance(self, detected: Mapping[Query, list[Finding]]) -> bool:
        """Replace what was found, there and everywhere else. False once nothing is left."""
        found = self.findings(detected)
        for piece, findings in (pair for pairs in found for pair in pairs):
            key = piece.keys[-1] if piece.keys else ""
            for kind, start, end in findings:
                self._placeholders.expect(kind, piece.view.text[start:end], key)
        for place, pairs in enumerate(found):
            if pairs:
                self.texts[place] = self._placeholders.written_into(self.texts[place], pairs)
                self._pieces[place] = self._cut(self._given[place], self.texts[place])
        return any(found)

    def findings(self, detected: Mapping[Query, list[Finding]]) -> list[_Found]:
        """For each text, the pieces that hold something personal."""
        queries = dict.fromkeys(self.queries())
        learnt = len(self._seen)
        for query in queries:
            for kind, start, end in detected[query]:
                self._learn(kind, query.text[start:end])
        self._learn_subject()
        if len(self._seen) == learnt and not any(detected[query] for query in queries):
            return [[] for _ in self.texts]
        everywhere = {query: self._with_known(query, detected[query]) for query in queries}
        return [
            [
                (piece, personal)
                for piece, query in pieces
                if (personal := _but_for_a_system(given, piece, everywhere[query]))
            ]
            for given, pieces in zip(self._given, self._pieces, strict=True)
        ]

    def _with_known(self, query: Query, detected: list[Finding]) -> list[Finding]:
        text = query.text
        findings = [*detected, *self._known.find(text), *self._joined.find(text)]
        return [
            Finding(kind, start, end)
            for kind, start, end in self._rules.settled(
                text, findings, query.place, has_repeats=True
            )
            if not (query.keyed == COMMENT and self._teammates.include(kind, text[start:end]))
        ]

    def _learn_subject(self) -> None:
        if self._subject.isdigit() and len(self._subject) >= 5:
            self._known.add("USERNAME", self._subject)
        if self._subject:
            kind = "PERSON" if " " in self._subject else "USERNAME"
            self._learn("EMAIL" if "@" in self._subject else kind, self._subject)

    def _learn(self, kind: str, value: str) -> None:
        if kind == REMOVED or (kind, value) in self._seen:
            return
        self._seen.add((kind, value))
        if kind != "PERSON" or " " in value:
            self._look_for(kind, value)
        if kind == "PERSON":
            for word in value.replace(",", " ").split():
                self._look_for_name(word)

    def _look_for(self, kind: str, value: str) -> None:
        if value.isdigit() and len(value) < 7:
            # Shorter numbers are counts and prices far more often than they are this value.
            if len(value) >= 4:
                self._known.add(kind, value, Match.WHOLE_FIGURE)
        elif value.isalpha() and self._lexicon.is_usual(value):
            if value.lower() not in word_lists.NEVER_NAMES and value[0].isupper():
                self._known.add(kind, value, Match.CAPITALISED)
            elif kind == "SECRET" and len(value) > 5 and value.lower() != "password":
                self._known.add(kind, value)
        elif len(value) > 1:
            self._known.add(kind, value)

    def _look_for_name(self, word: str) -> None:
        lower = word.lower().strip(".")
        if len(lower) < 2 or lower in word_lists.PARTICLES or lower in word_lists.NEVER_NAMES:
            return
        self._joined.add(lower, is_allowed=self._rules.allows(lower))
        if lower in word_lists.TIMES_AND_NAMES or lower in ("will", "hope", "long"):
            self._known.add("PERSON", lower, Match.MID_SENTENCE)
        elif self._lexicon.is_usual(lower) or (len(lower) == 2 and lower.isascii()):
            self._known.add("PERSON", lower, Match.CAPITALISED)
        else:
            is_short = len(lower) == 3 and not word.isupper()
            self._known.add("PERSON", lower, Match.NO_ACRONYM if is_short else Match.ANY_CASE)


def _but_for_a_system(given: Text, piece: Piece, findings: list[Finding]) -> list[Finding]:
    """A system often has a first name, such as Aria. A full name is still taken for a person's."""
    if len(piece.keys) != 1 or piece.keys[0] not in given.system_keys:
        return findings
    text = piece.view.text
    return [each for each in findings if each.kind != "PERSON" or " " in text[slice(*each[1:])]]


_Result = TypeVar("_Result")
_MAX_ROUNDS = 12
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
        self.embedder = SentenceEmbedder(model)

    def redact(self, raw: RawConversation) -> RedactedConversation:
        return self.redact_with_notes(raw, ())[0]

    def redact_many(
        self, raws: Iterable[RawConversation]
    ) -> list[RedactedConversation | Rejection]:
        """Redact a batch, in order. A conversation that fails is rejected without the others."""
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
        """Redact a conversation and its notes, so that a value in both gets one placeholder."""
        return _failing_closed(lambda: self._redact([raw], notes))[0]

    def redact_texts(
        self,
        texts: Sequence[str | Text],
        *,
        after: Transcript | None = None,
        teammates: Sequence[str] = (),
    ) -> list[str]:
        """Redact texts with one numbering, which continues from the placeholders in `after`.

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
        for _ in range(_MAX_ROUNDS):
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
        failure = type(error)(str(error), hint=error.hint)
    except Exception as error:
        failure = RedactionFailed(f"Redaction failed ({type(error).__name__}).")
    raise failure
