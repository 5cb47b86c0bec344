"""Writing a release's folder whole or not at all."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from curation.disk import appearing_whole, remove_drafts, write_whole
from curation.golden.releases.seal import CASES_FILE, MANIFEST_FILE, sealed_text

_VERSION_FOLDER = re.compile(r"v([0-9]{1,9})")


def version_folder(set_folder: Path, version: int) -> Path:
    return set_folder / f"v{version}"


def versions_in(set_folder: Path) -> list[int]:
    """Also those that the database does not know, such as in a fresh clone of the workspace."""
    found = (_VERSION_FOLDER.fullmatch(each.name) for each in set_folder.glob("v*"))
    return sorted(int(each[1]) for each in found if each)


def write_release(folder: Path, manifest: dict[str, Any], lines: Iterable[str]) -> None:
    """The folder appears in one rename. The caller keeps other writers away."""
    remove_leftovers(folder.parent)
    with appearing_whole(folder) as draft:
        draft.mkdir()
        (draft / CASES_FILE).write_bytes("".join(f"{line}\n" for line in lines).encode())
        (draft / MANIFEST_FILE).write_bytes(sealed_text(manifest).encode())


def remove_leftovers(set_folder: Path) -> None:
    """What a killed writer left. It holds cases' text, so erasure clears it too."""
    for folder in (set_folder, *set_folder.glob("v*")):
        remove_drafts(folder)


def replace_file(file: Path, text: str) -> None:
    """For erasure alone. Nothing else touches a release."""
    write_whole(file, text.encode())
