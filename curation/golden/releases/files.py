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
    """Once the salt is dropped, nobody can test a guess at the line against this."""
    return hashlib.sha256((salt + line).encode("utf-8", "surrogateescape")).hexdigest()


def release_digest(manifest: dict[str, Any]) -> str:
    """Made only of what erasure leaves alone, so that a child's link to its parent lasts."""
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
    """None for a line of a damaged release that is no case."""
    try:
        case_id = json.loads(line)["id"]
    except (ValueError, RecursionError, KeyError, TypeError):
        return None
    return case_id if isinstance(case_id, str) else None


_VERSION_FOLDER = re.compile(r"v([0-9]{1,9})")


def version_folder(set_folder: Path, version: int) -> Path:
    return set_folder / f"v{version}"


def versions_in(set_folder: Path) -> list[int]:
    """Also those that the database does not know, such as in a fresh clone of the workspace."""
    found = (_VERSION_FOLDER.fullmatch(each.name) for each in set_folder.glob("v*"))
    return sorted(int(each[1]) for each in found if each)


def cases_file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def write_release(folder: Path, manifest: dict[str, Any], lines: Iterable[str]) -> None:
    """The folder appears in one rename. The caller keeps other writers away."""
    remove_leftovers(folder.parent)
    with appearing_whole(folder) as draft:
        draft.mkdir()
        (draft / CASES_FILE).write_bytes(cases_file(lines))
        (draft / MANIFEST_FILE).write_bytes(sealed_text(manifest).encode())


def remove_leftovers(set_folder: Path) -> None:
    """What a killed writer left. It holds cases' text, so erasure clears it too."""
    for folder in (set_folder, *set_folder.glob("v*")):
        remove_drafts(folder)
