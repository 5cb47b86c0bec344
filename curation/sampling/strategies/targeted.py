"""Targeted samples: likely failures, varied conversations, or more like one conversation.

None is representative. Each ranks a shortlist in memory, and drops its near-duplicates.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from curation.errors import BadInput
from curation.model.conversation import Transcript
from curation.model.progress import ReportProgress, unreported
from curation.redaction.ner.embedder import SentenceEmbedder
from curation.sampling.catalog.database import Catalog, CatalogRow
from curation.sampling.catalog.identity import lot_of
from curation.sampling.catalog.signals import BIT, signal_names
from curation.sampling.strategies.similarity import (
    Neighbours,
    Scores,
    text_of,
    thinned,
    typical_of_clusters,
    with_meaning,
)

ReadRows = Callable[[Iterable[CatalogRow]], Iterator[tuple[CatalogRow, Transcript]]]

# How surely each signal means a failure. Refusals are often right, and tool errors recovered from.
WEIGHTS = {
    "negative_feedback": 4,
    "error": 3,
    "empty": 3,
    "invalid_json": 3,
    "invalid_citation": 3,
    "tool_loop": 3,
    "cut_off": 2,
    "fallback": 2,
    "refusal": 1,
    "tool_error": 1,
}
SHORTEST_SHORTLIST = 3_000
FEWEST_OF_EACH = 3

_SCORED_AT_ONCE = 1_000
# The encoder is about a hundred times slower than counting words, so it reads only the best.
_FEWEST_READ_FOR_MEANING = 300


class Pick(NamedTuple):
    row: CatalogRow
    reason: str


@dataclass(frozen=True)
class TargetedSearch:
    """Picks conversations from a catalog. No pick may nearly repeat a text in `queued`."""

    catalog: Catalog
    read: ReadRows
    size: int
    seed: int
    queued: Sequence[str] = ()
    progress: ReportProgress = unreported

    def by_signals(self) -> list[Pick]:
        weights = {BIT[name]: weight for name, weight in WEIGHTS.items()}
        rows = self.catalog.worst_signals(self._shortlist, str(self.seed), weights)
        reasons = (", ".join(signal_names(row.signals)) or "no signal" for row in rows)
        return self._thinned(list(map(Pick, rows, reasons)))

    def by_judge(self, judged: Callable[[CatalogRow], tuple[float, str] | None]) -> list[Pick]:
        """Pick the lowest scores first. `judged` gives a row's score and the reason to show."""
        scored = ((found, row) for row in self.catalog.rows() if (found := judged(row)))
        worst = heapq.nsmallest(
            self._shortlist, scored, key=lambda each: (each[0][0], self._chance(each[1]))
        )
        return self._thinned([Pick(row, reason) for (_, reason), row in worst])

    def by_score(self, score: Callable[[Sequence[str]], Scores], name: str) -> list[Pick]:
        """Score every member, and pick the highest scores first."""
        best = heapq.nlargest(
            self._shortlist, self._scored(score), key=lambda each: (each[0], self._chance(each[1]))
        )
        return self._thinned([Pick(row, f"{name} {value:.2f}") for value, row in best])

    def like(self, example: Transcript, embedder: SentenceEmbedder) -> list[Pick]:
        """Find those that share the most words, and rank them by words and meaning together."""
        background = self._texts(self.catalog.random_rows(SHORTEST_SHORTLIST, str(self.seed)))
        by_words = Neighbours(text_of(example), list(background.values()))
        wider = replace(self, size=max(_FEWEST_READ_FOR_MEANING, 2 * self.size))
        found = self._texts([pick.row for pick in wider.by_score(by_words, "words")])
        if not found:
            return []
        rows, texts = list(found), list(found.values())
        scores = with_meaning(by_words(texts), text_of(example), texts, embedder)
        best = np.argsort(-scores, kind="stable")[: self.size]
        return [Pick(rows[at], f"likeness {scores[at]:.2f}") for at in best]

    def varied(self) -> list[Pick]:
        texts = self._texts(self.catalog.random_rows(self._shortlist, str(self.seed)))
        rows, every = list(texts), list(texts.values())
        distinct = thinned(every, len(every), self.queued)
        typical = typical_of_clusters([every[place] for place in distinct], self.size, self.seed)
        return [Pick(rows[distinct[place]], f"typical of {size:,}") for place, size in typical]

    @property
    def _shortlist(self) -> int:
        return max(SHORTEST_SHORTLIST, 5 * self.size)

    def _chance(self, row: CatalogRow) -> int:
        return lot_of(f"{self.seed}\0{row.lot}")

    def _texts(self, rows: Sequence[CatalogRow]) -> dict[CatalogRow, str]:
        texts = {row: text_of(transcript) for row, transcript in self.read(sorted(rows))}
        return {row: texts[row] for row in rows if row in texts}

    def _thinned(self, ranked: Sequence[Pick]) -> list[Pick]:
        texts = self._texts([pick.row for pick in ranked])
        ranked = [pick for pick in ranked if pick.row in texts]
        return [ranked[place] for place in thinned(list(texts.values()), self.size, self.queued)]

    def _scored(
        self, score: Callable[[Sequence[str]], Scores]
    ) -> Iterator[tuple[float, CatalogRow]]:
        total, done = self.catalog.count(), 0
        members = ((row, text_of(each)) for row, each in self.read(self.catalog.rows()))
        seen: set[int] = set()
        while batch := list(islice(members, _SCORED_AT_ONCE)):
            # Copies of one canned reply must not fill the shortlist.
            fresh = {hash(text): (row, text) for row, text in batch if hash(text) not in seen}
            seen.update(fresh)
            if fresh:
                rows, texts = zip(*fresh.values(), strict=True)
                yield from zip(score(texts).tolist(), rows, strict=True)
            self.progress("Ranking", done := done + len(batch), total)


class FailureModel:
    """Learns from labels which conversations fail, by logistic regression on TF-IDF.

    Its scores rank conversations, and are not probabilities.
    """

    def __init__(self, texts: Sequence[str], failed: Sequence[bool]) -> None:
        failures, passes = sum(failed), len(failed) - sum(failed)
        if min(failures, passes) < FEWEST_OF_EACH:
            raise BadInput(
                f"Learning needs {FEWEST_OF_EACH} failed and {FEWEST_OF_EACH} passed reviews, "
                f"and the labels so far give {failures} and {passes}. Review a random queue first."
            )
        words = TfidfVectorizer(
            token_pattern=r"\w+", ngram_range=(1, 2), sublinear_tf=True, max_features=100_000
        )
        self._model = make_pipeline(words, LogisticRegression(class_weight="balanced"))
        # The underscore keeps the vocabulary from being empty.
        self._model.fit([f"{text} _" for text in texts], failed)

    def __call__(self, texts: Sequence[str]) -> Scores:
        return np.asarray(self._model.predict_proba(texts)[:, 1])
