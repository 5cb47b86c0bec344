"""A release's folder: its two files, the digests that tie them together, and how it is written.

The digests work on plain JSON, so that a later version's manifest is checked before it is read.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from curation.disk import appearing_whole, remove_drafts
from curation.model.digests import digest_of
from curation.model.json_line import json_line

CASES_FILE = "cases.jsonl"
MANIFEST_FILE = "manifest.json"


def case_digest(salt: str, line: str) -> str:
    """The salted digest of a case. Once erasure drops the salt, it cannot confirm a guess."""
    return hashlib.sha256((salt + line).encode("utf-8", "surrogateescape")).hexdigest()


def release_digest(manifest: dict[str, Any]) -> str:
    """The digest that identifies a release. Erasure does not change it, so parent links last."""
    cases = [[entry["id"], entry["digest"]] for entry in manifest["cases"]]
    parent = manifest["parent"] and manifest["parent"]["digest"]
    return digest_of([manifest["set"], manifest["version"], parent, manifest["rules"], cases])


def checksum(manifest: dict[str, Any]) -> str:
    return digest_of({key: value for key, value in manifest.items() if key != "checksum"})


def sealed_text(manifest: dict[str, Any], seal: str | None = None) -> str:
    """The manifest with its checksum, and a line for each case, so that it diffs well."""
    head = manifest | {"checksum": seal or checksum(manifest)}
    entries = ",\n".join(f"    {json_line(entry)}" for entry in head.pop("cases"))
    opening = json.dumps(head, indent=2, ensure_ascii=False).removesuffix("\n}")
    return f'{opening},\n  "cases": [\n{entries}\n  ]\n}}\n'


def id_in(line: str) -> str | None:
    """The id of the case on a line, or None if the line is damaged."""
    try:
        case_id = json.loads(line)["id"]
    except (ValueError, RecursionError, KeyError, TypeError):
        return None
    return case_id if isinstance(case_id, str) else None


_VERSION_FOLDER = re.compile(r"v([0-9]{1,9})")


def version_folder(set_folder: Path, version: int) -> Path:
    return set_folder / f"v{version}"


def versions_in(set_folder: Path) -> list[int]:
    """The versions on disk, even those that the database lacks, as in a fresh clone."""
    found = (_VERSION_FOLDER.fullmatch(each.name) for each in set_folder.glob("v*"))
    return sorted(int(each[1]) for each in found if each)


def cases_file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def write_release(folder: Path, manifest: dict[str, Any], lines: Iterable[str]) -> None:
    """Write a release's folder atomically. The caller must keep other writers out."""
    remove_leftovers(folder.parent)
    with appearing_whole(folder) as draft:
        draft.mkdir()
        (draft / CASES_FILE).write_bytes(cases_file(lines))
        (draft / MANIFEST_FILE).write_bytes(sealed_text(manifest).encode())


def remove_leftovers(set_folder: Path) -> None:
    """Remove the drafts that a killed writer left. They hold case text, so erasure calls this."""
    for folder in (set_folder, *set_folder.glob("v*")):
        remove_drafts(folder)
