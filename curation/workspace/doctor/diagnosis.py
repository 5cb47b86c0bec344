"""Runs every check of `doctor`, whatever the earlier ones found."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path

from curation.errors import GoldsiftError, NotFound
from curation.model.people import Actor
from curation.workspace.backups.preconditions import RESTORING_MARKER
from curation.workspace.core.database_identity import DATABASE_FILE, TIE_FILE
from curation.workspace.core.settings import SETTINGS_FILE
from curation.workspace.doctor import configuration, files, records
from curation.workspace.doctor.findings import Checked, Diagnosis, Finding, Status, fault
from curation.workspace.doctor.records import CannotCheck, Examined

_Check = Callable[[Examined], Iterable[Finding]]

# The database comes first, since others use it only if it is sound.
_CHECKS: dict[str, _Check] = {
    "database": records.check_database,
    "releases": files.check_releases,
    "catalog": files.check_catalog,
    "name model": configuration.check_name_model,
    "settings": configuration.check_settings,
    "rubrics": configuration.check_rubrics,
    "judges": configuration.check_judges,
    "sign-in": configuration.check_sign_in,
    "permissions": files.check_permissions,
    "free space": files.check_free_space,
    "interrupted work": files.check_interrupted_work,
}


def diagnose(folder: Path, actor: Actor, *, url: str | None = None) -> Diagnosis:
    """Check a workspace. It needs no role, since whoever can read the folder is an admin."""
    folder = folder.resolve()
    signs = (SETTINGS_FILE, DATABASE_FILE, TIE_FILE, RESTORING_MARKER)
    if not any((folder / name).exists() for name in signs):
        raise NotFound(f"{folder} is not a Goldsift workspace. Name one with --workspace.")
    with ExitStack() as closing:
        examined = Examined(folder, actor, url, closing)
        return Diagnosis(checks=tuple(_run(n, check, examined) for n, check in _CHECKS.items()))


def _run(name: str, check: _Check, examined: Examined) -> Checked:
    findings: list[Finding] = []
    status: Status = "ok"
    try:
        findings.extend(check(examined))
    except CannotCheck:
        status = "skipped"
    except (GoldsiftError, OSError) as error:
        cause = error.with_hint if isinstance(error, GoldsiftError) else error
        findings.append(fault(f"The check stopped: {cause}", "Fix that, and run it again."))
    if findings:
        status = "fault" if any(each.severity == "fault" for each in findings) else "warning"
    return Checked(name=name, status=status, findings=tuple(findings))
