"""Whether a prepared name model is sound."""

from pathlib import Path

from curation.redaction.model_files import VOCABULARY, is_as_published
from curation.redaction.name_model import NameModel

_SENTENCE = ("Yesterday", "Maria", "Gonzalez", "ordered", "a", "lamp", ".")
_NAMES = ["Maria", "Gonzalez"]


def finds_a_name(folder: Path) -> bool:
    """The graph is built on this machine and has no published digest, so it is tried instead."""
    try:
        chances = NameModel(folder).person_chances([_SENTENCE])[_SENTENCE]
    except Exception:  # The runtime's errors share no base class.
        return False
    found = [word for word, chance in zip(_SENTENCE, chances, strict=True) if chance > 0.5]
    return found == _NAMES and is_as_published(folder / VOCABULARY)
