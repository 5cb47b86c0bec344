"""Run every recogniser over pieces of text, each distinct piece once."""

import threading
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from curation.redaction.custom.custom_rules import CustomRules
from curation.redaction.findings import Coverage, Finding
from curation.redaction.ner.context_search import ContextSearch
from curation.redaction.ner.model import NerModel
from curation.redaction.rules import (
    addresses,
    credentials,
    cued_names,
    cued_values,
    numbers,
    positions,
    shapes,
    tables,
)
from curation.redaction.rules.cues import OWN_ID
from curation.redaction.rules.keyed_values import find_by_key, find_labelled_parts
from curation.redaction.rules.replies import find_in_reply
from curation.redaction.rules.translations import ASKS_FOR_A_NAME
from curation.redaction.text.fields import USER_TURN
from curation.redaction.text.sentences import Sentence, sentences_of
from curation.redaction.text.words import Words

# Enough for the system prompts, tool definitions and documents that a log repeats.
_REMEMBERED_CHARACTERS = 4_000_000
_COST_OF_AN_ENTRY = 200


class Query(NamedTuple):
    """A text to search, with the cue that its key gives and the cues that a question asked for.

    `lead` is the question or key that it answers, where that is in another language than English.
    """

    text: str
    keyed: str = ""
    asked: tuple[str, ...] = ()
    lead: str = ""

    @property
    def place(self) -> str:
        """The same as `keyed`, but a one-word reply to "Your name?" counts as a name field."""
        is_asked = "name" in self.asked or ASKS_FOR_A_NAME.search(self.lead)
        is_reply = self.keyed == USER_TURN and is_asked and " " not in self.text.strip()
        return "name" if is_reply else self.keyed


class Detector:
    def __init__(self, model: NerModel, rules: CustomRules) -> None:
        self._model = model
        self._rules = rules
        self._lock = threading.Lock()
        self._remembered: dict[Query, list[Finding]] = {}
        self._size = 0

    def find(self, queries: Iterable[Query]) -> dict[Query, list[Finding]]:
        found: dict[Query, list[Finding]] = {}
        searches: dict[Query, ContextSearch] = {}
        by_team: dict[Query, list[Finding]] = {}
        for query in dict.fromkeys(queries):
            if (known := self._remembered.get(query)) is not None:
                found[query] = known
            else:
                by_team[query] = list(self._rules.find(query.text))
                found[query], searches[query] = self._begin(query, by_team[query])
        readings = self._model.tagger.read(
            passage for search in searches.values() for passage in search.passages
        )
        for query, search in searches.items():
            findings = [*found[query], *search.findings(readings)]
            # The team's own patterns may cut what they like.
            findings = [*shapes.without_cut_uuids(query.text, findings), *by_team[query]]
            found[query] = self._rules.settled(query.text, findings, query.place)
            self._remember(query, found[query])
        return found

    def _begin(self, query: Query, by_team: list[Finding]) -> tuple[list[Finding], ContextSearch]:
        text, lexicon = query.text, self._model.lexicon
        sentences = sentences_of(text, lexicon)
        own = self._by_rules(query, sentences)
        own += find_in_reply(query.asked, text, [*by_team, *own], lexicon)
        findings = [*by_team, *own]
        has_english = any(sentence.is_english for sentence in sentences)
        words = Words(text, findings, lexicon) if has_english else None
        taken = Coverage(len(text), findings)
        return own, ContextSearch(words, text, sentences, taken, query.lead)

    def _by_rules(self, query: Query, sentences: list[Sentence]) -> list[Finding]:
        text, lexicon = query.text, self._model.lexicon
        return [
            *find_by_key(query.keyed, text, lexicon),
            *shapes.find(text, lexicon, is_id=query.keyed == OWN_ID),
            *credentials.find(text, is_id=query.keyed == OWN_ID),
            *find_labelled_parts(text, lexicon),
            *numbers.find(text),
            *positions.find(text),
            *tables.find(text, lexicon),
            *self._by_english_rules(text, sentences),
        ]

    def _by_english_rules(self, text: str, sentences: list[Sentence]) -> Iterator[Finding]:
        """Run the rules that rely on English words, and keep only findings in English sentences."""
        lexicon = self._model.lexicon
        english = Coverage(
            len(text), (Finding("", s.start, s.end) for s in sentences if s.is_english)
        )
        for found in cued_values.find(text, lexicon):
            # Labels such as "PIN" and "password=" stand in any language, before no word of it.
            if (
                english.touches(found.start, found.end)
                or not text[found.start : found.end].isalpha()
            ):
                yield found
        if english.touches(0, len(text)):
            for found in (*cued_names.find(text, lexicon), *addresses.find(text, lexicon)):
                if english.touches(found.start, found.end):
                    yield found

    def _remember(self, query: Query, findings: list[Finding]) -> None:
        with self._lock:
            if self._size > _REMEMBERED_CHARACTERS:
                self._remembered, self._size = {}, 0
            self._remembered[query] = findings
            self._size += len(query.text) + _COST_OF_AN_ENTRY
