"""Freezes a golden set as a numbered release, and offers releases for download in the app.

The number is taken in one transaction and the folder written in a second. So a crash can leave
a number without a folder, which the next release finishes, and never a folder without a number.
"""

import io
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from curation.errors import BadInput, Conflict, NotFound
from curation.golden.exporters.export import ExportReport, export_release
from curation.golden.releases.builder import Contents, Grading, build_manifest
from curation.golden.releases.files import (
    CASES_FILE,
    MANIFEST_FILE,
    version_folder,
    versions_in,
    write_release,
)
from curation.golden.releases.loader import Release, load_release, verify_release
from curation.golden.releases.manifest import Parent, PinnedJudge
from curation.model.digests import digest_of
from curation.model.progress import ReportProgress, unreported
from curation.model.proposal import GoldenSet
from curation.model.release import Released, StoredRelease
from curation.store.access.people import register_person
from curation.store.conversations.records import with_text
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
from curation.workspace.core.audit_events import record_export
from curation.workspace.core.context import Context, needs
from curation.workspace.golden import held_cases
from curation.workspace.golden.case_guards import refuse_failed_references, refuse_pasted_failures
from curation.workspace.golden.case_judges import pinned_judge
from curation.workspace.golden.criterion_proofs import grading_of
from curation.workspace.review.blindness import note_exposure

RELEASES_FOLDER = "releases"
Standings = tuple[tuple[str, str, str], ...]


def set_folder(context: Context, golden_set: GoldenSet) -> Path:
    return context.folder / RELEASES_FOLDER / golden_set.name


@needs("curator")
def release(
    context: Context,
    set_name: str,
    progress: ReportProgress = unreported,
    *,
    shown: str | None = None,
) -> Released:
    """Write the set's approved cases, the quarantined among them, as its next release.

    Those that quote marked text are held out of it until the mark is decided. The grader is asked
    whatever it has not yet answered about their criteria.
    If nothing has changed since the last one, and its folder still verifies, that one is returned.
    With `shown`, the set's summary must still have that `digest`.
    """
    with context.database.reading() as tx:
        golden_set = get_set(tx, set_name)
        revision_ids, held = held_cases.releasable(context.key, tx, golden_set)
        if shown not in (None, digest_of(revision_ids)):
            raise Conflict(
                "Nothing was released, because the set changed after this page was drawn. Look at "
                "it, and release it again."
            )
        contents = Contents(revisions_by_id(tx, revision_ids))
        refuse_pasted_failures(tx, contents.lines, origins_of(tx, golden_set))
    held_cases.refuse_held_rules(held)
    if held and not contents.lines:
        raise Conflict(f"No case is left to release. {held_cases.held_out(held)}")
    judges = [pinned_judge(context, name, version) for name, version in contents.judges()]
    grading, problem = grading_of(context, golden_set.name, contents, progress)
    folder, standings = set_folder(context, golden_set), _standings(judges, grading)

    with context.database.writing() as tx:
        _refuse_if_overtaken(context, tx, golden_set, contents, judges)
        refuse_failed_references(tx, contents.lines, origins_of(tx, golden_set))
        _note_finished(tx, golden_set, folder)
        if not (made := _same_release(tx, golden_set, folder, contents, standings)):
            made = _next_release(context, tx, golden_set, contents, standings)
            add_release(tx, golden_set, made, contents.revision_ids)
    if made.digest is None:
        # Under the write lock, so that neither an erasure nor a second release comes between.
        with context.database.writing() as tx:
            _refuse_if_overtaken(context, tx, golden_set, contents, judges)
            _write(tx, golden_set, folder, made, contents, judges, grading)
    return Released(
        set=golden_set.name,
        version=made.version,
        path=version_folder(folder, made.version),
        cases=made.cases,
        self_approved=made.self_approved,
        unchanged=made.digest is not None,
        held=tuple(held),
        criteria=Counter(each.standing for each in grading.criteria),
        grader_problem=problem,
    )


def finished_releases(tx: Transaction, golden_set: GoldenSet) -> list[StoredRelease]:
    return [each for each in releases_of(tx, golden_set) if each.digest]


def unreleased_proposals(tx: Transaction, golden_set: GoldenSet) -> list[int]:
    """The numbers of the proposals that were approved since the last release."""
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
    if held_cases.releasable(context.key, tx, golden_set)[
        0
    ] != contents.revision_ids or erased_among(tx, quoted):
        raise Conflict("The set changed just now. Look at it, and release it again.")


def _note_finished(tx: Transaction, golden_set: GoldenSet, folder: Path) -> None:
    """Record the releases whose folder was written just before a crash."""
    for each in releases_of(tx, golden_set):
        if each.digest is None and (digest := _digest_in(version_folder(folder, each.version))):
            finish_release(tx, golden_set, each.version, digest)


def _same_release(
    tx: Transaction,
    golden_set: GoldenSet,
    folder: Path,
    contents: Contents,
    standings: Standings,
) -> StoredRelease | None:
    """The last release, if it has exactly the contents that a new one would have."""
    for last in releases_of(tx, golden_set)[-1:]:
        held = released_revision_ids(tx, golden_set, last.version)
        if held == contents.revision_ids and last.standings == standings:
            place = version_folder(folder, last.version)
            is_sound = _digest_in(place) == last.digest if last.digest else not place.exists()
            return last if is_sound else None
    return None


def _standings(judges: Sequence[PinnedJudge], grading: Grading) -> Standings:
    standings: Standings = tuple((judge.name, judge.version, judge.standing) for judge in judges)
    if grader := grading.grader:
        shown = digest_of([[each.standing, each.model] for each in grading.criteria])
        return (*standings, (grader.name, grader.version, shown))
    return standings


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
    standings: Standings,
) -> StoredRelease:
    taken = [each.version for each in releases_of(tx, golden_set)]
    since = unreleased_proposals(tx, golden_set)
    if not contents.lines and not taken:
        raise BadInput(
            f"'{golden_set.name}' has no approved case to release.",
            hint="`goldsift golden proposals` lists what waits for approval.",
        )
    behind = get_proposals(tx, [*since, *contents.proposals])
    return StoredRelease(
        version=max(taken + versions_in(set_folder(context, golden_set)), default=0) + 1,
        released_by=register_person(tx, context.actor),
        released_at=context.now(),
        digest=None,
        cases=len(contents.lines),
        self_approved=any(each.decision and each.decision.self_approved for each in behind),
        standings=standings,
        proposals=tuple(since),
    )


def _write(
    tx: Transaction,
    golden_set: GoldenSet,
    folder: Path,
    stored: StoredRelease,
    contents: Contents,
    judges: Sequence[PinnedJudge],
    grading: Grading,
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
        golden_set.name,
        stored,
        contents,
        parent=parent,
        proposals=proposals,
        judges=judges,
        grading=grading,
    )
    write_release(version_folder(folder, stored.version), manifest, contents.lines.values())
    finish_release(tx, golden_set, stored.version, manifest["digest"])


WITHHELD = (
    "This release quotes text that was confirmed as personal. It cannot be downloaded until an "
    "admin has decided on that mark, on the Privacy screen."
)


@needs("curator")
def release_problems(context: Context, set_name: str, version: int) -> list[str]:
    """The reasons why a release does not verify. Empty if it does."""
    return list(verify_release(_folder(context, set_name, version)).problems)


@needs("curator")
def is_withheld(context: Context, set_name: str, version: int) -> bool:
    """Whether a release quotes text that was confirmed as personal and awaits an admin."""
    folder = _folder(context, set_name, version)
    with context.database.reading() as tx:
        referred = held_cases.referred_text(context.key, tx)
    files = (each for each in (folder / CASES_FILE, folder / MANIFEST_FILE) if each.is_file())
    texts = (each.read_text("utf-8", "replace") for each in files)
    return bool(referred) and any(map(referred.value_in, texts))


@needs("curator")
def download_release(context: Context, set_name: str, version: int) -> bytes:
    """A release's folder as a zip file."""
    folder = _folder(context, set_name, version)
    _note_download(context, load_release(folder), "")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in (CASES_FILE, MANIFEST_FILE):
            archive.write(folder / name, f"{folder.name}/{name}")
    return packed.getvalue()


@needs("curator")
def preview_export(
    context: Context,
    set_name: str,
    version: int,
    tool: str,
    suffix: str,
    without: Sequence[str] = (),
) -> ExportReport:
    """What the tool's file would hold and leave out."""
    release = load_release(_folder(context, set_name, version))
    return export_release(release, tool, suffix, without).report


@needs("curator")
def download_export(
    context: Context,
    set_name: str,
    version: int,
    tool: str,
    suffix: str,
    without: Sequence[str] = (),
) -> bytes:
    release = load_release(_folder(context, set_name, version))
    content = export_release(release, tool, suffix, without).content
    _note_download(context, release, f", for {tool}")
    return content


def _folder(context: Context, set_name: str, version: int) -> Path:
    with context.database.reading() as tx:
        golden_set = get_set(tx, set_name)
        if version not in (each.version for each in finished_releases(tx, golden_set)):
            raise NotFound(f"'{golden_set.name}' has no release {version}.")
    return version_folder(set_folder(context, golden_set), version)


def _note_download(context: Context, release: Release, how: str) -> None:
    """Record a download. Promoted cases hold reviewers' answers, so it ends blindness too."""
    if is_withheld(context, release.name, release.version):
        raise Conflict(WITHHELD)
    record_export(context, "export.release", release.name, f"version {release.version}{how}")
    sources = (case.source.conversation for case in (*release.cases, *release.quarantined))
    with context.database.reading() as tx:
        still_stored = with_text(tx, set(filter(None, sources)))
    note_exposure(context, still_stored)
