"""Grouping reviewers' notes that describe the same failure, by what they mean."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from curation.model.conversation import PLACEHOLDER
from curation.model.grouping import grouped
from curation.redaction.ner.embedder import SentenceEmbedder
from curation.redaction.ner.encoder import Floats

SMALLEST_CLUSTER = 3
# Clustering compares every note with every other.
MAX_NOTES = 3000
_LONGEST_READ = 1000

# These figures were tuned on benchmarks/note_groups_tune.toml and the demo's notes.
# Notes within this cosine distance are one wording, which counts once as a neighbour.
_SAME_WORDING = 0.25
_NEIGHBOURS, _LEAST_ALIKE = 2, 0.25
# A word that many notes share, such as "refund", names the topic and not the fault.
# Near copies of one note count once for that.
_NEAR_COPY = 0.15
_FEWEST_TO_SHOW_A_TOPIC, _MOST_TOPICS = 15, 3
_TOPIC_WORD, _TOPIC_USES, _TOPIC_SHARE = re.compile(r"\w{5,}"), 5, 0.06
# A distance, and not a number of groups, lets odd notes stay out of every group.
_APART = 0.475
# Every note says that something is wrong, so what these have in common tells no two apart.
_COMPLAINTS = (
    "The assistant made a mistake.",
    "This is wrong.",
    "bad answer",
    "The reply has a problem",
    "It did not do it",
    "The user asked the agent",
    "not good",
    "error",
    "Das ist falsch",
    "no",
    "The bot failed",
    "incorrect response to the customer",
)


def cluster_notes(notes: Sequence[str], embedder: SentenceEmbedder) -> list[list[int]]:
    """Give each group's positions in `notes`. The largest group, and its most typical, are first.

    The groups do not depend on the order of the notes.
    """
    places = grouped((text, at) for at, note in enumerate(notes) if (text := _as_read(note)))
    if sum(map(len, places.values())) < SMALLEST_CLUSTER:
        return []
    texts = sorted(places)
    meanings = _meanings(texts, embedder)
    for topic in _topics([texts[rows[0]] for rows in _linked(meanings, _NEAR_COPY)]):
        meanings = _without(meanings, _meanings([topic], embedder)[0])
    wordings = _linked(meanings, _SAME_WORDING)
    centres = _unit(np.array([meanings[rows].mean(axis=0) for rows in wordings]))
    uses = [sum(len(places[texts[row]]) for row in rows) for rows in wordings]
    clusters = []
    for alike in _linked(_towards_neighbours(centres, uses), _APART):
        rows = [row for each in alike for row in wordings[each]]
        typical = np.argsort(-meanings[rows] @ meanings[rows].mean(axis=0), kind="stable")
        clusters.append([at for each in typical for at in places[texts[rows[each]]]])
    return sorted((c for c in clusters if len(c) >= SMALLEST_CLUSTER), key=len, reverse=True)


def _as_read(note: str) -> str:
    text = " ".join(PLACEHOLDER.sub("", note[:_LONGEST_READ]).casefold().split())
    return text if any(map(str.isalpha, text)) else ""


def _meanings(texts: Sequence[str], embedder: SentenceEmbedder) -> Floats:
    def embedded(some: Sequence[str]) -> Floats:
        return _unit(np.array([embedder.passages(each).mean(axis=0) for each in some]))

    return _without(embedded(texts), _unit(embedded(_COMPLAINTS).mean(axis=0)))


def _topics(texts: Sequence[str]) -> list[str]:
    if len(texts) < _FEWEST_TO_SHOW_A_TOPIC:
        return []
    uses = Counter(word for text in texts for word in dict.fromkeys(_TOPIC_WORD.findall(text)))
    enough = max(_TOPIC_USES, _TOPIC_SHARE * len(texts))
    return [word for word, count in uses.most_common(_MOST_TOPICS) if count >= enough]


def _without(vectors: Floats, meaning: Floats) -> Floats:
    """Take one meaning out of each vector, which takes it out in every language."""
    return _unit(vectors - np.outer(vectors @ meaning, meaning))


def _towards_neighbours(vectors: Floats, uses: Sequence[int]) -> Floats:
    """Blend each with its nearest neighbours, which evens out the accidents of a short wording.

    A wording that reviewers used several times is no accident, and moves less.
    """
    alike = vectors @ vectors.T
    nearest = np.sort(alike, axis=1)[:, -_NEIGHBOURS - 1 :][:, :1]
    weights = alike * (alike >= np.maximum(nearest, _LEAST_ALIKE))
    np.fill_diagonal(weights, np.minimum(uses, SMALLEST_CLUSTER))
    return _unit(weights @ vectors)


def _linked(vectors: Floats, apart: float) -> list[list[int]]:
    """Join rows by average linkage, until the groups are this far `apart`."""
    if len(vectors) == 1:
        return [[0]]
    distances = (1 - vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].clip(0)
    numbers = fcluster(linkage(distances, "average"), apart, "distance")
    return list(grouped((number, row) for row, number in enumerate(numbers)).values())


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled
