"""The NER model: the encoder, the tagger on top of it, and the word lists, loaded once."""

import threading
from functools import cache
from pathlib import Path

from curation.errors import Unavailable
from curation.redaction.ner import model_files
from curation.redaction.ner.encoder import Encoder
from curation.redaction.ner.model_files import VOCABULARY, is_as_published
from curation.redaction.ner.tagger import Tagger
from curation.redaction.vocabulary.lexicon import Lexicon

_loading = threading.Lock()


class NerModel:
    def __init__(self, folder: Path) -> None:
        self.encoder = Encoder(folder)
        self.tagger = Tagger(self.encoder)
        self.lexicon = Lexicon(folder / model_files.WORDS)


def shared_model(named_folder: str | None) -> NerModel:
    """The process's one copy of the model."""
    with _loading:
        return _load(model_files.prepared_folder(named_folder))


@cache
def _load(folder: Path) -> NerModel:
    try:
        return NerModel(folder)
    except Exception as error:  # The runtime's errors share no base class.
        raise Unavailable(
            f"The NER model in {folder} cannot be loaded ({type(error).__name__}). "
            "Delete that folder and try again."
        ) from error


_SENTENCE, _NAME = "Yesterday Maria Gonzalez ordered a lamp.", "Maria Gonzalez"


def finds_a_name(folder: Path) -> bool:
    """Test the model on one sentence. Its graphs are built locally, so have no known digest."""
    try:
        model = NerModel(folder)
        model.encoder.embeddings([_SENTENCE])
        findings = model.tagger.read([_SENTENCE])[_SENTENCE].findings()
    except Exception:  # The runtime's errors share no base class.
        return False
    found = [_SENTENCE[start:end] for (_, start, end), _ in findings]
    return found == [_NAME] and is_as_published(folder / VOCABULARY)
