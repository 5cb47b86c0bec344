"""Writing a release's folder whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from curation.golden.sealing import CASES_FILE, MANIFEST_FILE, sealed_text

_VERSION_FOLDER = re.compile(r"v([0-9]{1,9})")


def version_folder(set_folder: Path, version: int) -> Path:
    return set_folder / f"v{version}"


def versions_in(set_folder: Path) -> list[int]:
    """Also those that the database does not know, such as in a fresh clone of the workspace."""
    found = (_VERSION_FOLDER.fullmatch(each.name) for each in set_folder.glob("v*"))
    return sorted(int(each[1]) for each in found if each)


def write_release(folder: Path, manifest: dict[str, Any], lines: Iterable[str]) -> None:
    """The folder appears in one rename. The caller keeps other writers away."""
    partial = folder.with_name(f".{folder.name}.partial")
    remove_leftovers(folder.parent)
    try:
        partial.mkdir(parents=True)
        _write(partial / CASES_FILE, "".join(f"{line}\n" for line in lines))
        _write(partial / MANIFEST_FILE, sealed_text(manifest))
        _sync_folder(partial)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    _sync_folder(folder.parent)


def remove_leftovers(set_folder: Path) -> None:
    """What a killed writer left. It holds cases' text, so erasure clears it too."""
    for partial in set_folder.glob(".v*.partial"):
        shutil.rmtree(partial)
    for partial in set_folder.glob("v*/.*.partial"):
        partial.unlink()


def replace_file(file: Path, text: str) -> None:
    """For erasure alone. Nothing else touches a release."""
    partial = file.with_name(f".{file.name}.partial")
    _write(partial, text)
    partial.replace(file)
    _sync_folder(file.parent)


def _write(file: Path, text: str) -> None:
    with file.open("wb") as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
