"""What a workspace remembers of a release. The release itself is its two files."""

from pathlib import Path

from pydantic import AwareDatetime

from curation.model.record import Record


class StoredRelease(Record):
    """`digest` is None while its number is taken and its folder not known to be whole.

    `standings` holds each pinned judge's name, version and standing. `proposals` are those
    approved since the release before it.
    """

    version: int
    released_by: str
    released_at: AwareDatetime
    digest: str | None
    cases: int
    self_approved: bool
    standings: tuple[tuple[str, str, str], ...]
    proposals: tuple[int, ...]


class Released(Record):
    """`unchanged` means that nothing was approved since this release, so none was made.

    The `held` cases were left out of it, because they quote marked text.
    """

    set: str
    version: int
    path: Path
    cases: int
    self_approved: bool
    unchanged: bool
    held: tuple[str, ...] = ()
