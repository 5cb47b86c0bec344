"""The name model: the encoder, the tagger on top of it, and the word lists, loaded once."""

import threading
from functools import cache
from pathlib import Path

from curation.errors import Unavailable
from curation.redaction import model_files
from curation.redaction.encoder import Encoder
from curation.redaction.lexicon import Lexicon
from curation.redaction.tagger import Tagger

_loading = threading.Lock()


class NameModel:
    def __init__(self, folder: Path) -> None:
        self.encoder = Encoder(folder)
        self.tagger = Tagger(self.encoder)
        self.lexicon = Lexicon(folder / model_files.WORDS)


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
