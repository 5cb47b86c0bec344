"""Reading a release. It needs no workspace, and loads neither the database nor the redactor."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from curation.checks.registry import AnyCheck
from curation.errors import BadInput
from curation.golden.case import Case, Tombstone
from curation.golden.releases.manifest import Manifest, PinnedJudge
from curation.golden.releases.verification import verify_release


class DamagedRelease(BadInput):
    """A release's files are not what was released."""


@dataclass(frozen=True)
class Release:
    """A verified release. Iterating over it gives its active cases, which are the ones to run."""

    path: Path
    manifest: Manifest
    cases: tuple[Case, ...]
    quarantined: tuple[Case, ...]
    erased: tuple[Tombstone, ...]

    def __iter__(self) -> Iterator[Case]:
        return iter(self.cases)

    def __len__(self) -> int:
        return len(self.cases)

    @property
    def name(self) -> str:
        return self.manifest.set

    @property
    def version(self) -> int:
        return self.manifest.version

    @property
    def shared_checks(self) -> tuple[AnyCheck, ...]:
        """Those that the set has for all its cases. Pass them to `Case.all_checks`."""
        return self.manifest.rules.checks

    def judge(self, name: str, version: str) -> PinnedJudge | None:
        pinned = (each for each in self.manifest.judges if each.name == name)
        return next((each for each in pinned if each.version == version), None)


def load_release(path: str | os.PathLike[str]) -> Release:
    """Verify and read the release in a folder. Raises `DamagedRelease` if it was changed."""
    found = verify_release(path)
    if found.problems or found.manifest is None:
        raise DamagedRelease(
            f"The release in {found.folder} does not verify. {found.problems[0]} "
            "Restore its files; `goldsift golden verify` lists every fault."
        )
    entries = found.manifest.cases
    try:
        cases = [
            Case.model_validate_json(line)
            for entry, line in zip(entries, found.lines, strict=True)
            if not entry.erased
        ]
    except ValidationError:
        raise BadInput(f"{found.folder} has cases of a newer kind. Upgrade Goldsift.") from None
    return Release(
        path=found.folder,
        manifest=found.manifest,
        cases=tuple(case for case in cases if case.status == "active"),
        quarantined=tuple(case for case in cases if case.status == "quarantined"),
        erased=tuple(Tombstone(id=each.id, erased=each.erased) for each in entries if each.erased),
    )
