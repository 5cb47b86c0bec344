"""A model of which conversations reviewers fail, learnt from their labels so far."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from curation.errors import BadInput
from curation.sampling.strategies.similarity import Scores

FEWEST_OF_EACH = 3


class FailureModel:
    """Logistic regression on TF-IDF. Its scores rank conversations, and are no probabilities."""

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
        # The mark keeps the vocabulary from being empty.
        self._model.fit([f"{text} _" for text in texts], failed)

    def __call__(self, texts: Sequence[str]) -> Scores:
        return np.asarray(self._model.predict_proba(texts)[:, 1])
