"""The digests that tie a release together, and the text of its manifest.

They work on plain JSON, so that a later version's manifest can be checked before it is read.
"""

import hashlib
import json
from typing import Any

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
