"""Sentence embeddings, from the encoder that the NER model is built on."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from itertools import pairwise

from curation.errors import RedactionFailed
from curation.redaction.ner.encoder import MAX_TOKENS, Floats
from curation.redaction.ner.languages import refuse_unreadable
from curation.redaction.ner.model import NerModel
from curation.redaction.text.sentences import sentences_of

_MAX_REMEMBERED = 4096


class SentenceEmbedder:
    """Embeds texts of any length. It is thread-safe, and remembers vectors but never text."""

    def __init__(self, model: NerModel) -> None:
        self._model = model
        self._remembered = OrderedDict[bytes, Floats]()
        self._lock = threading.Lock()

    def passages(self, text: str) -> Floats:
        """A unit vector for each passage. A text too long for the encoder is cut evenly."""
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        with self._lock:
            if key in self._remembered:
                self._remembered.move_to_end(key)
                return self._remembered[key]
        ids = self._model.encoder.tokens(text).ids
        count = max(1, -(-len(ids) // MAX_TOKENS))
        cuts = [len(ids) * place // count for place in range(count + 1)]
        rows = [ids[start:end] for start, end in pairwise(cuts)]
        vectors = self._model.encoder.embeddings_of_rows(rows)
        with self._lock:
            self._remembered[key] = vectors
            if len(self._remembered) > _MAX_REMEMBERED:
                self._remembered.popitem(last=False)
        return vectors

    def openings(self, texts: Sequence[str]) -> Floats:
        """A unit vector for the start of each text. None is remembered, so they may be raw."""
        return self._model.encoder.embeddings(texts)

    def knows(self, text: str) -> bool:
        """Whether the encoder was trained on the text's language. All others look alike to it."""
        try:
            refuse_unreadable([text], (), self._model.lexicon)
        except RedactionFailed:
            return False
        return True

    def is_english(self, text: str) -> bool:
        return all(each.is_english for each in sentences_of(text, self._model.lexicon))
