"""The multilingual encoder: features of each token for tagging, and embeddings of sentences."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from curation.model.grouping import grouped
from curation.redaction.ner import model_files

Floats = NDArray[np.float32]

# The encoder was trained on texts of this many tokens, without the two that enclose them.
MAX_TOKENS = 126
_OPENING, _CLOSING, _UNKNOWN = 0, 2, 3
_TOKENS_A_BATCH = 256


class Tokens(NamedTuple):
    """A text's token ids and spans. A span includes the spaces before its token."""

    ids: list[int]
    spans: list[tuple[int, int]]


class Network:
    """An ONNX graph with one input and one output."""

    def __init__(self, file: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Whole processes share out the cores better than the threads of one small product.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            file, options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, given: Floats) -> Floats:
        result: Floats = self._session.run(None, {"input": given})[0]
        return result


class Encoder:
    """The encoder. It is thread-safe, and a text's result does not depend on its batch."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        vocabulary = (folder / model_files.VOCABULARY).read_bytes()
        self._tokeniser = SentencePieceProcessor(model_proto=vocabulary)
        # The file is mapped, so processes share it and read only the rows that they use.
        self._table: NDArray[Any] = np.asarray(np.load(folder / model_files.TABLE, mmap_mode="r"))
        self._lower = Network(folder / model_files.LOWER_GRAPH)

    @cached_property
    def _upper(self) -> Network:
        return Network(self._folder / model_files.UPPER_GRAPH)

    def tokens(self, text: str) -> Tokens:
        # Half a surrogate pair has no UTF-8, and becomes one question mark.
        found = self._tokeniser.encode(
            text.encode(errors="replace").decode(), out_type="offset_mapping"
        )
        # The encoder numbers its tokens one higher than the tokeniser does.
        return Tokens([each + 1 if each else _UNKNOWN for each in found["ids"]], found["offsets"])

    def features(self, rows: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Floats]]:
        """Batches of rows of one length: their places in `rows`, and their tokens' features.

        The features include those of the two tokens that enclose each row.
        """
        by_length = grouped((len(row) + 2, place) for place, row in enumerate(rows))
        for length, places in by_length.items():
            size = max(_TOKENS_A_BATCH // length, 1)
            for batch in (places[start : start + size] for start in range(0, len(places), size)):
                entries = self._table[np.array([[_OPENING, *rows[at], _CLOSING] for at in batch])]
                yield batch, self._lower(entries["values"] * entries["scale"][..., None])

    def embeddings(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text, from its first tokens. Similar texts lie close together."""
        return self.embeddings_of_rows([self.tokens(text).ids[:MAX_TOKENS] for text in texts])

    def embeddings_of_rows(self, rows: Sequence[Sequence[int]]) -> Floats:
        width = self._table["values"].shape[1]
        result = np.empty((len(rows), width), dtype=np.float32)
        for places, features in self.features(rows):
            means = self._upper(features[..., -width:]).mean(axis=1)
            result[places] = means / np.linalg.norm(means, axis=1, keepdims=True)
        return result
