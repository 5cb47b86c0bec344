"""The code on a Dask worker: it checks that it redacts as the importer does, then runs the call."""

import hashlib
import pickle
import socket
from functools import cache
from importlib.metadata import version
from pathlib import Path

from curation.errors import GoldsiftError, Unavailable
from curation.redaction.ner import model_files
from curation.redaction.ner.tagger import HEAD

# What decides a redaction besides the settings, by the name that a message gives it.
Fingerprint = dict[str, str]

_NER_MODEL = "the NER model"
_LIBRARIES = ("presidio-analyzer", "phonenumbers")


@cache
def fingerprint(model_folder: str | None) -> Fingerprint:
    """What decides a redaction here. It covers the source, since checkouts of a version differ."""
    source = [file.read_text("utf-8") for file in sorted(Path(__file__).parents[1].rglob("*.py"))]
    rules = hashlib.sha256("".join(source).encode() + HEAD.read_bytes()).hexdigest()
    return {
        "Goldsift": f"{version('goldsift')} (rules {rules[:8]})",
        **{name: version(name) for name in _LIBRARIES},
        _NER_MODEL: _model_digest(model_files.prepared_folder(model_folder)),
    }


def run_checked(expected: Fingerprint, call: bytes) -> bytes:
    """Run a pickled function and its arguments. Dask logs errors, so none may quote them."""
    try:
        _refuse_another(expected)
        function, arguments = pickle.loads(call)
        return pickle.dumps(function(*arguments))
    except GoldsiftError as error:
        cause = error.with_hint
    except Exception as error:
        cause = f"It failed with {type(error).__name__}."
    raise Unavailable(f"A worker on {socket.gethostname()} cannot redact. {cause}")


def _refuse_another(expected: Fingerprint) -> None:
    own = fingerprint(None)
    for name in expected:
        if own.get(name) != expected[name]:
            advice = (
                "Copy the prepared model's folder there, and name it in GOLDSIFT_MODEL_DIR"
                if name == _NER_MODEL
                else "Install the same there"
            )
            raise Unavailable(
                f"It has {name} {own.get(name)}, and this command has {expected[name]}. "
                f"{advice}. Then restart the worker."
            )


def _model_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in model_files.FILES:
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]
