"""The name model: how likely each word of a short passage is part of a person's name."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from curation.errors import Unavailable
from curation.redaction import model_files
from curation.redaction.lexicon import Lexicon

Passage = tuple[str, ...]

# A passage of this many words fits the model's 512 tokens, whatever the words are.
MOST_WORDS = 60
_MOST_TOKENS_A_WORD = 8
_PERSON_TAGS = slice(1, 3)
_TOKENS_A_BATCH = 256
# A passage is padded by its own length alone, so its neighbours in a batch change nothing.
_PADDING_STEP = 2

_loading = threading.Lock()


class NameModel:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Whole processes share out the cores better than the threads of one small product.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            folder / model_files.GRAPH, options, providers=["CPUExecutionProvider"]
        )
        tokens = (folder / model_files.VOCABULARY).read_text(encoding="utf-8").split("\n")
        self._ids = {token: number for number, token in enumerate(tokens)}
        self.lexicon = Lexicon(folder / model_files.WORDS)

    def person_chances(self, passages: Iterable[Passage]) -> dict[Passage, list[float]]:
        by_length = defaultdict(list)
        for passage in dict.fromkeys(passages):
            ids, firsts = self._encode(passage)
            by_length[len(ids) + -len(ids) % _PADDING_STEP].append((passage, ids, firsts))
        chances = {}
        for length, group in by_length.items():
            size = max(_TOKENS_A_BATCH // length, 1)
            for batch in (group[start : start + size] for start in range(0, len(group), size)):
                rows = self._run([ids for _, ids, _ in batch], length)
                for (passage, _, firsts), row in zip(batch, rows, strict=True):
                    chances[passage] = [row[first] for first in firsts]
        return chances

    def _run(self, batch: list[list[int]], length: int) -> list[list[float]]:
        inputs = {
            "ids": np.array([ids + [0] * (length - len(ids)) for ids in batch], dtype=np.int64),
            "lengths": np.array([len(ids) for ids in batch], dtype=np.int32),
        }
        (probabilities,) = self._session.run(None, inputs)
        return list(probabilities[:, :, _PERSON_TAGS].sum(axis=-1).tolist())

    def _encode(self, passage: Passage) -> tuple[list[int], list[int]]:
        """The tokens, and the place of each word's first one, which carries the word's tag."""
        ids, firsts = [self._ids["[CLS]"]], []
        for word in passage:
            firsts.append(len(ids))
            ids.extend(self._word_pieces(word))
        return [*ids, self._ids["[SEP]"]], firsts

    def _word_pieces(self, word: str) -> Iterator[int]:
        prefix = ""
        for _ in range(_MOST_TOKENS_A_WORD):
            sizes = range(min(len(word), 20), 0, -1)
            size = next((size for size in sizes if prefix + word[:size] in self._ids), 0)
            yield self._ids[prefix + word[:size] if size else "[UNK]"]
            word, prefix = word[size:], "##"
            if not word or not size:
                return


def shared_model(named_folder: str | None) -> NameModel:
    """The process's one copy of the model."""
    with _loading:
        return _load(model_files.prepared_folder(named_folder))


@cache
def _load(folder: Path) -> NameModel:
    try:
        return NameModel(folder)
    except Exception as error:  # The runtime's errors share no base class.
        raise Unavailable(
            f"The name model in {folder} cannot be loaded ({type(error).__name__}). "
            "Delete that folder and try again."
        ) from error
