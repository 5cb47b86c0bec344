"""Run every recogniser over pieces of text, each distinct piece once."""

import threading
from collections.abc import Iterable
from typing import NamedTuple

from curation.redaction import (
    addresses,
    credentials,
    cued_names,
    cued_values,
    numbers,
    shapes,
    tables,
)
from curation.redaction.cues import OWN_ID
from curation.redaction.findings import Finding
from curation.redaction.house_rules import HouseRules
from curation.redaction.keyed_values import find_by_key
from curation.redaction.name_model import NameModel
from curation.redaction.names import NameSearch
from curation.redaction.replies import find_in_reply
from curation.redaction.words import Words

# Enough for the system prompts, tool definitions and documents that a log repeats.
_REMEMBERED_CHARACTERS = 4_000_000
_COST_OF_AN_ENTRY = 200


class Query(NamedTuple):
    """A plain text, the kind that its key announces, and the kinds that it was asked for."""

    text: str
    keyed: str = ""
    asked: tuple[str, ...] = ()


class Detector:
    def __init__(self, model: NameModel, rules: HouseRules) -> None:
        self._model = model
        self._rules = rules
        self._lock = threading.Lock()
        self._remembered: dict[Query, list[Finding]] = {}
        self._size = 0

    def find(self, queries: Iterable[Query]) -> dict[Query, list[Finding]]:
        found: dict[Query, list[Finding]] = {}
        searches: dict[Query, NameSearch] = {}
        for query in dict.fromkeys(queries):
            if (known := self._remembered.get(query)) is not None:
                found[query] = known
            else:
                found[query] = self._by_rules(query)
                searches[query] = NameSearch(Words(query.text, found[query], self._model.lexicon))
        passages = (passage for search in searches.values() for passage in search.passages)
        chances = self._model.person_chances(passages)
        for query, search in searches.items():
            found[query] = self._rules.settled(query.text, [*found[query], *search.names(chances)])
            self._remember(query, found[query])
        return found

    def _by_rules(self, query: Query) -> list[Finding]:
        text, lexicon = query.text, self._model.lexicon
        findings = [
            *self._rules.find(text),
            *find_by_key(query.keyed, text, lexicon),
            *shapes.find(text, lexicon, is_id=query.keyed == OWN_ID),
            *credentials.find(text, is_id=query.keyed == OWN_ID),
            *numbers.find(text),
            *cued_values.find(text, lexicon),
            *cued_names.find(text, lexicon),
            *addresses.find(text, lexicon),
            *tables.find(text, lexicon),
        ]
        return findings + list(find_in_reply(query.asked, text, findings, lexicon))

    def _remember(self, query: Query, findings: list[Finding]) -> None:
        with self._lock:
            if self._size > _REMEMBERED_CHARACTERS:
                self._remembered, self._size = {}, 0
            self._remembered[query] = findings
            self._size += len(query.text) + _COST_OF_AN_ENTRY
