"""A release for someone who has the app, and not the workspace's folder."""

import io
import zipfile
from pathlib import Path

from curation.errors import Conflict, NotFound
from curation.golden.exporters.export import ExportReport, export_release
from curation.golden.releases.files import version_folder
from curation.golden.releases.loader import Release, load_release
from curation.golden.releases.seal import CASES_FILE, MANIFEST_FILE
from curation.golden.releases.verification import verify_release
from curation.store.conversations.records import with_text
from curation.store.golden.proposals import get_set
from curation.workspace.core.audit_events import record_export
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.held_cases import referred_text
from curation.workspace.golden.releases import finished_releases, set_folder
from curation.workspace.review.blindness import note_exposure

WITHHELD = (
    "This release quotes text that was confirmed as personal. It cannot be downloaded until an "
    "admin has decided on that mark, on the Privacy screen."
)


@needs("curator")
def release_problems(context: Context, set_name: str, version: int) -> list[str]:
    """Empty if it verifies."""
    return list(verify_release(_folder(context, set_name, version)).problems)


@needs("curator")
def is_withheld(context: Context, set_name: str, version: int) -> bool:
    """Whether it quotes text that was confirmed as personal, and waits for an admin."""
    folder = _folder(context, set_name, version)
    with context.database.reading() as tx:
        referred = referred_text(context.key, tx)
    files = (each for each in (folder / CASES_FILE, folder / MANIFEST_FILE) if each.is_file())
    texts = (each.read_text("utf-8", "replace") for each in files)
    return bool(referred) and any(map(referred.value_in, texts))


@needs("curator")
def download_release(context: Context, set_name: str, version: int) -> bytes:
    """Its folder, zipped."""
    folder = _folder(context, set_name, version)
    _note_download(context, load_release(folder), "")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in (CASES_FILE, MANIFEST_FILE):
            archive.write(folder / name, f"{folder.name}/{name}")
    return packed.getvalue()


@needs("curator")
def preview_export(
    context: Context, set_name: str, version: int, tool: str, suffix: str
) -> ExportReport:
    """What the tool's file would hold and leave out."""
    return export_release(load_release(_folder(context, set_name, version)), tool, suffix).report


@needs("curator")
def download_export(context: Context, set_name: str, version: int, tool: str, suffix: str) -> bytes:
    release = load_release(_folder(context, set_name, version))
    content = export_release(release, tool, suffix).content
    _note_download(context, release, f", for {tool}")
    return content


def _folder(context: Context, set_name: str, version: int) -> Path:
    with context.database.reading() as tx:
        golden_set = get_set(tx, set_name)
        if version not in (each.version for each in finished_releases(tx, golden_set)):
            raise NotFound(f"'{golden_set.name}' has no release {version}.")
    return version_folder(set_folder(context, golden_set), version)


def _note_download(context: Context, release: Release, how: str) -> None:
    """A promoted case holds the answers that its conversation got in review."""
    if is_withheld(context, release.name, release.version):
        raise Conflict(WITHHELD)
    record_export(context, "export.release", release.name, f"version {release.version}{how}")
    sources = (case.source.conversation for case in (*release.cases, *release.quarantined))
    with context.database.reading() as tx:
        still_stored = with_text(tx, set(filter(None, sources)))
    note_exposure(context, still_stored)
