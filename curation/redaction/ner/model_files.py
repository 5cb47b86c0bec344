"""Find the NER model, or fetch and prepare it once."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from curation.disk import appearing_whole
from curation.errors import Unavailable

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
MEGABYTES = 480
VOCABULARY, _WEIGHTS = "sentencepiece.bpe.model", "model.safetensors"
_PUBLISHED = {
    VOCABULARY: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    _WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
}
TABLE, LOWER_GRAPH, UPPER_GRAPH, WORDS = "tokens.npy", "lower.onnx", "upper.onnx", "words.json"
FILES = (VOCABULARY, TABLE, LOWER_GRAPH, UPPER_GRAPH, WORDS)
# Raise the number whenever the graphs or the word lists are built differently.
_PREPARED = "name-model-6"

SUPPLY_HINT = (
    f"put {_WEIGHTS} and {VOCABULARY} from https://huggingface.co/{REPOSITORY}/tree/{REVISION} "
    "in a folder, and name it in GOLDSIFT_MODEL_DIR or as model_folder under [redaction] "
    "in the settings"
)


def places(named: str | None) -> tuple[Path, Path | None]:
    """Where the model runs from, and the user's download that it is prepared from, if any."""
    named = named or os.environ.get("GOLDSIFT_MODEL_DIR")
    source = Path(named).expanduser() if named else None
    if source and is_prepared(source):
        return source, None
    if source and not all((source / name).is_file() for name in _PUBLISHED):
        raise Unavailable(
            f"The NER model is not in {source}.", hint=f"To supply it, {SUPPLY_HINT}."
        )
    return user_cache_path("goldsift") / _PREPARED, source


def prepared_folder(named: str | None) -> Path:
    """The folder that holds the model ready to run. Only a first use touches the network."""
    folder, source = places(named)
    try:
        if not is_prepared(folder):
            _prepare_once(folder, source)
    except OSError as error:
        raise Unavailable(
            f"The NER model cannot be prepared in {folder.parent}: {error.strerror}. It needs "
            "room there.",
            hint="Or name a copy of a prepared model folder in GOLDSIFT_MODEL_DIR.",
        ) from error
    return folder


def is_prepared(folder: Path) -> bool:
    return all((folder / name).is_file() for name in FILES)


def is_as_published(file: Path) -> bool:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == _PUBLISHED[file.name]


def check_download(source: Path) -> None:
    for name in _PUBLISHED:
        if not is_as_published(source / name):
            raise Unavailable(
                f"{source / name} is damaged, or is not from revision {REVISION} of "
                f"{REPOSITORY}. Download it again."
            )


def _prepare_once(folder: Path, source: Path | None) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The system frees the lock of a killed process, and the folder appears whole or not at all.
    with FileLock(folder.with_suffix(".lock")):
        if is_prepared(folder):
            return
        with appearing_whole(folder) as draft:
            _build(source or _download(draft.with_name("download")), draft)
            shutil.rmtree(folder, ignore_errors=True)


def _download(folder: Path) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    print(f"Downloading the NER model {REPOSITORY} ({MEGABYTES} MB, once).", file=sys.stderr)
    try:
        for name in _PUBLISHED:
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, token=False)
    except Exception as error:  # The client raises its own, its transport's and the system's.
        raise Unavailable(
            f"The NER model could not be downloaded ({type(error).__name__}), and nothing is "
            "stored without it. Check the connection and try again.",
            hint=f"Or {SUPPLY_HINT}.",
        ) from error
    return folder


def _build(source: Path, target: Path) -> None:
    import numpy as np

    from curation.redaction.ner import model_graph
    from curation.redaction.vocabulary.lexicon_sources import build_word_lists

    check_download(source)
    print("Preparing the NER model (once).", file=sys.stderr)
    target.mkdir()
    shutil.copyfile(source / VOCABULARY, target / VOCABULARY)
    (target / WORDS).write_bytes(build_word_lists())
    np.save(target / TABLE, model_graph.token_table(source / _WEIGHTS))
    (target / LOWER_GRAPH).write_bytes(model_graph.lower_graph(source / _WEIGHTS))
    (target / UPPER_GRAPH).write_bytes(model_graph.upper_graph(source / _WEIGHTS))
