"""Grouping reviewers' notes that describe the same failure, by what they mean."""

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

# These figures were tuned on benchmarks/note_groups_tune.toml. The distances are cosines.
# Notes this close are one wording, and must not take up each other's places as neighbours.
_SAME_WORDING = 0.25
_NEIGHBOURS, _LEAST_ALIKE = 2, 0.25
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
    wordings = _linked(meanings, _SAME_WORDING)
    centres = _unit(np.array([meanings[rows].mean(axis=0) for rows in wordings]))
    clusters = []
    for alike in _linked(_towards_neighbours(centres), _APART):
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

    vectors, complaint = embedded(texts), _unit(embedded(_COMPLAINTS).mean(axis=0))
    return _unit(vectors - np.outer(vectors @ complaint, complaint))


def _towards_neighbours(vectors: Floats) -> Floats:
    """Blend each with its nearest neighbours, which evens out the accidents of a short wording."""
    alike = vectors @ vectors.T
    nearest = np.sort(alike, axis=1)[:, -_NEIGHBOURS - 1 :][:, :1]
    return _unit((alike * (alike >= np.maximum(nearest, _LEAST_ALIKE))) @ vectors)


def _linked(vectors: Floats, apart: float) -> list[list[int]]:
    """Join rows by average linkage, until the groups are this far `apart`."""
    if len(vectors) == 1:
        return [[0]]
    distances = (1 - vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].clip(0)
    numbers = fcluster(linkage(distances, "average"), apart, "distance")
    return list(grouped((number, row) for row, number in enumerate(numbers)).values())


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled
