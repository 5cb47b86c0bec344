"""How alike conversations are: near-duplicates, neighbours and clusters."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from curation.model.conversation import PLACEHOLDER, Transcript
from curation.redaction.ner.embedder import SentenceEmbedder

Scores = NDArray[np.float64]

# The cosine between two texts' sets of words and word pairs.
NEAR_DUPLICATE = 0.9

_LONGEST_TEXT = 20_000
_DIMENSIONS = 100
_DIGITS = re.compile(r"\d+")
_WORDS = HashingVectorizer(n_features=2**18, alternate_sign=False, norm=None)
_PHRASES = HashingVectorizer(
    token_pattern=r"\w+", ngram_range=(1, 2), alternate_sign=False, binary=True
)


def text_of(transcript: Transcript) -> str:
    """Return what was said and called, without metadata, which could give the outcome away.

    The system prompt, numbers and placeholders are left out, since they say nothing of the topic.
    """
    said = []
    for message in transcript.messages:
        if message.role != "system":
            said.append(message.content[:200] if message.role == "tool" else message.content)
            said += (call.function.name for call in message.tool_calls)
    text = "\n".join(said)
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}"
    return _DIGITS.sub("0", PLACEHOLDER.sub(" ", text))


def thinned(texts: Sequence[str], count: int, after: Sequence[str] = ()) -> list[int]:
    """Return the indexes of up to `count` texts that nearly repeat no earlier one, nor `after`."""
    if not texts:
        return []
    # The underscore makes two texts without words count as alike.
    vectors = _PHRASES.transform(f"{text} _" for text in (*after, *texts))
    by_phrase = vectors.T.tocsr()
    repeats = np.zeros(len(after) + len(texts), dtype=bool)
    kept: list[int] = []
    for place in range(len(repeats)):
        if place < len(after) or (not repeats[place] and len(kept) < count):
            repeats |= (vectors[place] @ by_phrase).toarray()[0] >= NEAR_DUPLICATE
            kept += [place - len(after)] * (place >= len(after))
    return kept


class Neighbours:
    """Scores texts by the words that they share with one example. Rare words count for more."""

    def __init__(self, example: str, background: Sequence[str]) -> None:
        counts = _WORDS.transform([example, *background])
        self._weights = TfidfTransformer(sublinear_tf=True).fit(counts)
        self._example = self._weights.transform(counts[0]).T

    def __call__(self, texts: Sequence[str]) -> Scores:
        vectors = self._weights.transform(_WORDS.transform(texts))
        return np.asarray((vectors @ self._example).toarray()[:, 0])


def with_meaning(
    by_words: Scores, example: str, texts: Sequence[str], embedder: SentenceEmbedder
) -> Scores:
    """Average the scores with how close each text's opening is to the example's in meaning.

    The two together rank better than either: see benchmarks/similar_conversations.py.
    """
    vectors = embedder.openings([example, *texts])
    return np.asarray((by_words + vectors[1:] @ vectors[0]) / 2)


def typical_of_clusters(texts: Sequence[str], count: int, seed: int) -> list[tuple[int, int]]:
    """Cluster the texts. Return each cluster's most central index and size, largest first."""
    if len(texts) <= count:
        return [(place, 1) for place in range(len(texts))]
    points = _topics(texts, seed % 2**32)
    # If there are fewer distinct texts than clusters, it is fine to get fewer clusters.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        means = KMeans(count, n_init=1, random_state=seed % 2**32).fit(points)
    distances = np.linalg.norm(points - means.cluster_centers_[means.labels_], axis=1)
    clusters = (np.flatnonzero(means.labels_ == label) for label in np.unique(means.labels_))
    typical = [(int(members[distances[members].argmin()]), len(members)) for members in clusters]
    return sorted(typical, key=lambda each: -each[1])


def _topics(texts: Sequence[str], seed: int) -> Scores:
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(_WORDS.transform(texts))
    vectors = vectors[:, np.union1d(vectors.indices, [0])]
    if min(vectors.shape) <= _DIMENSIONS:
        return np.asarray(vectors.toarray())
    reduced = TruncatedSVD(_DIMENSIONS, random_state=seed).fit_transform(vectors)
    return np.asarray(normalize(reduced))
