"""Grouping reviewers' notes that describe the same failure."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

from curation.model.conversation import PLACEHOLDER
from curation.model.grouping import grouped

SMALLEST_CLUSTER = 3
# Clustering compares every note with every other.
MAX_NOTES = 3000
# The mean cosine distance at which two groups stay apart. A threshold, and not a number of
# groups, lets unrelated notes stay out of every group.
_APART = 0.82
_LONGEST_READ = 1000
# These words are in nearly every note, so they are ignored.
_EVERYWHERE = {
    "agent",
    "assistant",
    "bot",
    "model",
    "user",
    "customer",
    "reply",
    "response",
    "said",
}
_UNTELLING = ENGLISH_STOP_WORDS | _EVERYWHERE | {"did", "didn", "does", "doesn", "don", "isn"}


@dataclass(frozen=True)
class NoteCluster:
    """A group of similar notes. `members` are their positions, with the most typical first."""

    members: tuple[int, ...]
    words: tuple[str, ...]


def cluster_notes(notes: Sequence[str]) -> list[NoteCluster]:
    """Cluster notes by the TF-IDF of parts of words, which forgives typos. Largest is first."""
    words = {position: told for position, note in enumerate(notes) if (told := _words(note))}
    if len(words) < SMALLEST_CLUSTER:
        return []
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    distances = cosine_distances(vectorizer.fit_transform(map(" ".join, words.values())))
    model = AgglomerativeClustering(
        n_clusters=None, metric="precomputed", linkage="average", distance_threshold=_APART
    )
    groups = grouped((group, row) for row, group in enumerate(model.fit_predict(distances)))
    positions, clusters = list(words), []
    for rows in sorted(groups.values(), key=len, reverse=True):
        if len(rows) >= SMALLEST_CLUSTER:
            typical = distances[rows][:, rows].sum(axis=1).argsort(kind="stable")
            members = tuple(positions[rows[each]] for each in typical)
            clusters.append(NoteCluster(members, _shared([words[each] for each in members])))
    return clusters


def _words(note: str) -> list[str]:
    text = PLACEHOLDER.sub(" ", note[:_LONGEST_READ]).casefold()
    return [word for word in re.findall(r"[^\W\d_]{2,}", text) if word not in _UNTELLING]


def _shared(notes: Sequence[Sequence[str]], most: int = 3) -> tuple[str, ...]:
    """Find the most common words, in the order of the most typical note, to read as a phrase."""
    counts = Counter(word for note in notes for word in dict.fromkeys(note))
    commonest = {word for word, _ in counts.most_common(most)}
    return tuple(word for word in counts if word in commonest)
