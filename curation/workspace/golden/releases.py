"""Freezing a golden set as a numbered release.

The number is taken in one transaction and the folder written in a second. So a crash can leave
a number without a folder, which the next release finishes, and never a folder without a number.
"""

from collections.abc import Sequence
from pathlib import Path

from curation.errors import BadInput, Conflict
from curation.golden.releases.builder import Contents, build_manifest
from curation.golden.releases.files import version_folder, versions_in, write_release
from curation.golden.releases.manifest import Parent, PinnedJudge
from curation.golden.releases.seal import MANIFEST_FILE
from curation.golden.releases.verification import verify_release
from curation.model.proposal import GoldenSet
from curation.model.release import Released, StoredRelease
from curation.store.access.people import register_person
from curation.store.db.schema import Transaction
from curation.store.golden.cases import origins_of, revisions_by_id
from curation.store.golden.proposals import get_proposals, get_set, list_proposals
from curation.store.golden.releases import (
    add_release,
    finish_release,
    released_revision_ids,
    releases_of,
)
from curation.store.privacy.case_erasure import erased_among
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.case_guards import refuse_failed_references
from curation.workspace.golden.case_judges import pinned_judge
from curation.workspace.golden.held_cases import held_out, refuse_held_rules, releasable

RELEASES_FOLDER = "releases"


def set_folder(context: Context, golden_set: GoldenSet) -> Path:
    return context.folder / RELEASES_FOLDER / golden_set.name


@needs("curator")
def release(context: Context, set_name: str) -> Released:
    """Write the set's approved cases, the quarantined among them, as its next release.

    Those that quote marked text are held out of it until the mark is decided.
    If nothing has changed since the last one, and its folder still verifies, that one is returned.
    """
    with context.database.reading() as tx:
        golden_set = get_set(tx, set_name)
        revision_ids, held = releasable(context.key, tx, golden_set)
        contents = Contents(revisions_by_id(tx, revision_ids))
    refuse_held_rules(held)
    if held and not contents.lines:
        raise Conflict(f"No case is left to release. {held_out(held)}")
    judges = [pinned_judge(context, name, version) for name, version in contents.judges()]
    folder = set_folder(context, golden_set)

    with context.database.writing() as tx:
        _refuse_if_overtaken(context, tx, golden_set, contents, judges)
        refuse_failed_references(tx, contents.lines, origins_of(tx, golden_set))
        _note_finished(tx, golden_set, folder)
        if not (made := _same_release(tx, golden_set, folder, contents, judges)):
            made = _next_release(context, tx, golden_set, contents, judges)
            add_release(tx, golden_set, made, contents.revision_ids)
    if made.digest is None:
        # Under the write lock, so that neither an erasure nor a second release comes between.
        with context.database.writing() as tx:
            _refuse_if_overtaken(context, tx, golden_set, contents, judges)
            _write(tx, golden_set, folder, made, contents, judges)
    return Released(
        set=golden_set.name,
        version=made.version,
        path=version_folder(folder, made.version),
        cases=made.cases,
        self_approved=made.self_approved,
        unchanged=made.digest is not None,
        held=tuple(held),
    )


def finished_releases(tx: Transaction, golden_set: GoldenSet) -> list[StoredRelease]:
    return [each for each in releases_of(tx, golden_set) if each.digest]


def unreleased_proposals(tx: Transaction, golden_set: GoldenSet) -> list[int]:
    """Those that were approved since the last release."""
    released = {number for each in finished_releases(tx, golden_set) for number in each.proposals}
    approved = (each for each in list_proposals(tx, golden_set) if each.status == "approved")
    return [each.number for each in approved if each.number not in released]


def _refuse_if_overtaken(
    context: Context,
    tx: Transaction,
    golden_set: GoldenSet,
    contents: Contents,
    judges: Sequence[PinnedJudge],
) -> None:
    quoted = (each for judge in judges for each in judge.conversations)
    if releasable(context.key, tx, golden_set)[0] != contents.revision_ids or erased_among(
        tx, quoted
    ):
        raise Conflict("The set changed just now. Look at it, and release it again.")


def _note_finished(tx: Transaction, golden_set: GoldenSet, folder: Path) -> None:
    """A crash may have come after the folder appeared, and before that was recorded."""
    for each in releases_of(tx, golden_set):
        if each.digest is None and (digest := _digest_in(version_folder(folder, each.version))):
            finish_release(tx, golden_set, each.version, digest)


def _same_release(
    tx: Transaction,
    golden_set: GoldenSet,
    folder: Path,
    contents: Contents,
    judges: Sequence[PinnedJudge],
) -> StoredRelease | None:
    """The last release if it is, or once written will be, just what would be released now."""
    for last in releases_of(tx, golden_set)[-1:]:
        held = released_revision_ids(tx, golden_set, last.version)
        if held == contents.revision_ids and last.standings == _standings(judges):
            place = version_folder(folder, last.version)
            is_sound = _digest_in(place) == last.digest if last.digest else not place.exists()
            return last if is_sound else None
    return None


def _standings(judges: Sequence[PinnedJudge]) -> tuple[tuple[str, str, str], ...]:
    return tuple((judge.name, judge.version, judge.standing) for judge in judges)


def _digest_in(folder: Path) -> str | None:
    if not (folder / MANIFEST_FILE).is_file():
        return None
    found = verify_release(folder)
    return found.manifest.digest if found.manifest and not found.problems else None


def _next_release(
    context: Context,
    tx: Transaction,
    golden_set: GoldenSet,
    contents: Contents,
    judges: Sequence[PinnedJudge],
) -> StoredRelease:
    taken = [each.version for each in releases_of(tx, golden_set)]
    since = unreleased_proposals(tx, golden_set)
    if not contents.lines and not taken:
        raise BadInput(
            f"'{golden_set.name}' has no approved case to release. "
            "`goldsift golden proposals` lists what waits for approval."
        )
    behind = get_proposals(tx, [*since, *contents.proposals])
    return StoredRelease(
        version=max(taken + versions_in(set_folder(context, golden_set)), default=0) + 1,
        released_by=register_person(tx, context.actor),
        released_at=context.now(),
        digest=None,
        cases=len(contents.lines),
        self_approved=any(each.decision and each.decision.self_approved for each in behind),
        standings=_standings(judges),
        proposals=tuple(since),
    )


def _write(
    tx: Transaction,
    golden_set: GoldenSet,
    folder: Path,
    stored: StoredRelease,
    contents: Contents,
    judges: Sequence[PinnedJudge],
) -> None:
    _note_finished(tx, golden_set, folder)
    finished = finished_releases(tx, golden_set)
    if any(each.version == stored.version for each in finished):
        return  # Someone released the same at the same time.
    parent = None
    for last in finished[-1:]:
        held = Contents(revisions_by_id(tx, released_revision_ids(tx, golden_set, last.version)))
        parent = Parent(version=last.version, digest=last.digest or ""), held
    proposals = get_proposals(tx, [*stored.proposals, *contents.proposals])
    manifest = build_manifest(
        golden_set.name, stored, contents, parent=parent, proposals=proposals, judges=judges
    )
    write_release(version_folder(folder, stored.version), manifest, contents.lines.values())
    finish_release(tx, golden_set, stored.version, manifest["digest"])
