"""Find the name model, or fetch and prepare it once."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from curation.disk import appearing_whole
from curation.errors import Unavailable

REPOSITORY = "dslim/distilbert-NER"
REVISION = "dfa2838a127384aabb82ed7719e16dab84c42a2a"
_PUBLISHED = {
    "vocab.txt": "eeaa9875b23b04b4c54ef759d03db9d1ba1554838f8fb26c5d96fa551df93d02",
    "model.safetensors": "235ecd699f650ca36513b122d11ce5a80339be1388f06c33c2278368b99914e1",
}
GRAPH, VOCABULARY, WORDS = "names.onnx", "vocab.txt", "words.json"
# Raise the number whenever the graph or the word lists are built differently.
_PREPARED = "name-model-5"

HOW_TO_SUPPLY = (
    f"put model.safetensors and vocab.txt from https://huggingface.co/{REPOSITORY}/tree/{REVISION} "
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
        raise Unavailable(f"The name model is not in {source}. To supply it, {HOW_TO_SUPPLY}.")
    return user_cache_path("goldsift") / _PREPARED, source


def prepared_folder(named: str | None) -> Path:
    """The folder that holds the model ready to run. Only a first use touches the network."""
    folder, source = places(named)
    try:
        if not is_prepared(folder):
            _prepare_once(folder, source)
    except OSError as error:
        raise Unavailable(
            f"The name model cannot be prepared in {folder.parent}: {error.strerror}. Make room "
            "there, or name a copy of a prepared model folder in GOLDSIFT_MODEL_DIR."
        ) from error
    return folder


def is_prepared(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (GRAPH, VOCABULARY, WORDS))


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

    print(f"Downloading the name model {REPOSITORY} (260 MB, once).", file=sys.stderr)
    try:
        for name in _PUBLISHED:
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, token=False)
    except Exception as error:  # The client raises its own, its transport's and the system's.
        raise Unavailable(
            f"The name model could not be downloaded ({type(error).__name__}), and nothing is "
            f"stored without it. Check the connection and try again, or {HOW_TO_SUPPLY}."
        ) from error
    return folder


def _build(source: Path, target: Path) -> None:
    from curation.redaction.lexicon_sources import build_word_lists
    from curation.redaction.model_graph import build_graph

    check_download(source)
    print("Preparing the name model (once).", file=sys.stderr)
    target.mkdir()
    vocabulary = (source / VOCABULARY).read_bytes()
    (target / VOCABULARY).write_bytes(vocabulary)
    (target / WORDS).write_bytes(build_word_lists(set(vocabulary.decode().split("\n"))))
    (target / GRAPH).write_bytes(build_graph(source / "model.safetensors"))
