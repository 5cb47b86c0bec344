"""The records that a workspace keeps of its releases. A release itself is two files."""

from pathlib import Path

from pydantic import AwareDatetime, Field

from curation.model.record import Record


class StoredRelease(Record):
    """A release's record. `digest` is None until its folder has been written completely.

    `standings` holds each pinned judge's name, version and trust status, and a digest of what the
    grader showed. `proposals` are those approved since the release before it.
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
    """The result of releasing. `unchanged` means that nothing new was approved, so none was made.

    The `held` cases were left out of it, because they quote marked text. `criteria` counts the
    criteria by their standing, and `grader_problem` says why the grader left any unanswered.
    """

    set: str
    version: int
    path: Path
    cases: int
    self_approved: bool
    unchanged: bool
    held: tuple[str, ...] = ()
    criteria: dict[str, int] = Field(default_factory=dict)
    grader_problem: str = ""
