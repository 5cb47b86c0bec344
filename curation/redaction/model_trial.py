"""Whether a prepared name model is sound."""

from pathlib import Path

from curation.redaction.model_files import VOCABULARY, is_as_published
from curation.redaction.name_model import NameModel

_SENTENCE, _NAME = "Yesterday Maria Gonzalez ordered a lamp.", "Maria Gonzalez"


def finds_a_name(folder: Path) -> bool:
    """The graphs are built on this machine and have no published digest, so they are tried."""
    try:
        model = NameModel(folder)
        model.encoder.embeddings([_SENTENCE])
        findings = model.tagger.read([_SENTENCE])[_SENTENCE].findings()
    except Exception:  # The runtime's errors share no base class.
        return False
    found = [_SENTENCE[start:end] for (_, start, end), _ in findings]
    return found == [_NAME] and is_as_published(folder / VOCABULARY)
