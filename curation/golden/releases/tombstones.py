"""Erases cases from a release's files. It still verifies, and records who erased them and when."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curation.disk import write_whole
from curation.golden.case import Tombstone
from curation.golden.releases import files
from curation.model.privacy import ERASED_TEXT
from curation.model.proposal import Erasure


@dataclass(frozen=True)
class ErasureScope:
    """What to erase from one set's releases.

    `cases` maps a case's id to the proposals whose version of it is erased. `must_erase` is also
    asked about each line, which covers releases that the database does not know. `proposals`
    lose their whole reason. The `shared` ones cover other cases too, so theirs is only trimmed.
    """

    cases: Mapping[str, Collection[str]]
    must_erase: Callable[[str], bool]
    conversations: Collection[str] = ()
    proposals: Collection[str] = ()
    rewrite: Callable[[str], str] = str
    shared: Mapping[str, Callable[[str], str]] = field(default_factory=dict)


class ReleaseFiles:
    """A release's files on disk. They may be damaged, and erasure must still clear them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lines: list[str] = []
        self._manifest: dict[str, Any] | None = None
        with suppress(FileNotFoundError):
            text = (folder / files.CASES_FILE).read_bytes().decode("utf-8-sig", "replace")
            self._lines = [line.removesuffix("\r") for line in text.split("\n") if line.strip()]
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            manifest = json.loads((folder / files.MANIFEST_FILE).read_bytes())
            self._entries = {entry["id"]: entry for entry in manifest["cases"]}
            self._was_sealed = manifest["checksum"] == files.checksum(manifest)
            self._manifest = manifest

    def ids_to_erase(self, scope: ErasureScope) -> set[str]:
        found = {_id_in(line) for line in self._lines if scope.must_erase(line)}
        if self._manifest is None:
            return found | ({*map(_id_in, self._lines)} & scope.cases.keys())
        entries = (each for each in self._entries.values() if not each.get("erased"))
        return found | {e["id"] for e in entries if e["proposal"] in scope.cases.get(e["id"], ())}

    def is_affected(self, scope: ErasureScope) -> bool:
        judges = self._manifest["judges"] if self._manifest else ()
        return bool(self.ids_to_erase(scope)) or any(_quotes(judge, scope) for judge in judges)

    def erase(self, scope: ErasureScope, erasure: Erasure) -> None:
        """Erase the cases. The manifest is written first, so a rerun can finish after a crash."""
        ids = self.ids_to_erase(scope)
        erasures = dict.fromkeys(ids, erasure)
        if self._manifest is not None:
            self._rewrite_manifest(self._manifest, ids, scope, erasure)
            erased = (entry for entry in self._entries.values() if entry.get("erased"))
            erasures |= {entry["id"]: Erasure(**entry["erased"]) for entry in erased}
        lines = [_tombstoned(line, erasures) for line in self._lines] if erasures else self._lines
        if lines != self._lines:
            write_whole(self.folder / files.CASES_FILE, files.cases_file(filter(None, lines)))

    def _rewrite_manifest(
        self, manifest: dict[str, Any], ids: set[str], scope: ErasureScope, erasure: Erasure
    ) -> None:
        before = files.checksum(manifest)
        self._clear_manifest(manifest, ids, scope, erasure)
        if files.checksum(manifest) != before:
            # A new checksum must not vouch for a manifest that someone had edited.
            text = files.sealed_text(manifest, None if self._was_sealed else "damaged")
            write_whole(self.folder / files.MANIFEST_FILE, text.encode())

    def _clear_manifest(
        self, manifest: dict[str, Any], ids: set[str], scope: ErasureScope, erasure: Erasure
    ) -> None:
        entries = [self._entries[each] for each in ids if each in self._entries]
        for entry in entries:
            entry["salt"] = None
            entry.setdefault("erased", erasure.model_dump(mode="json"))
        silenced = {*scope.proposals, *(entry["proposal"] for entry in entries)}
        for approval in manifest["proposals"]:
            if trimmed := scope.shared.get(approval["id"]):
                approval["reason"] = trimmed(approval["reason"])
                approval["evidence"] = [*map(trimmed, approval["evidence"])]
            elif approval["id"] in silenced:
                approval |= {"reason": ERASED_TEXT, "evidence": []}
            approval["reason"] = scope.rewrite(approval["reason"])
            approval["evidence"] = [*map(scope.rewrite, approval["evidence"])]
        for judge in manifest["judges"]:
            if _quotes(judge, scope):
                judge["definition"] = None


def _quotes(judge: dict[str, Any], scope: ErasureScope) -> bool:
    """Whether a pinned judge's examples hold what is erased."""
    if judge["definition"] is None:
        return False
    text = json.dumps(judge["definition"], ensure_ascii=False)
    is_example = any(each in scope.conversations for each in judge["conversations"])
    return is_example or scope.rewrite(text) != text


def _tombstoned(line: str, erasures: Mapping[str, Erasure]) -> str:
    if (case_id := _id_in(line)) not in erasures:
        return line
    return Tombstone(id=case_id, erased=erasures[case_id]).as_line() if case_id else ""


def _id_in(line: str) -> str:
    """The id of the case on a line, or an empty string if the line is damaged."""
    with suppress(ValueError, KeyError, TypeError):
        return str(json.loads(line)["id"])
    return ""
