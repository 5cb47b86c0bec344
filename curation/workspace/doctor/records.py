"""Checks the database, and hands it to the other checks if it is sound."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from curation.errors import GoldsiftError, Unavailable
from curation.model.people import Actor
from curation.model.plurals import counted, some_of
from curation.store.db import integrity
from curation.store.db.database import Database
from curation.store.db.schema import Transaction
from curation.store.db.upgrades import known_revisions, latest_revision, stored_revision
from curation.workspace.core.context import Context
from curation.workspace.core.database_identity import (
    URL_VARIABLE,
    database_for,
    key_of_own_database,
    no_records,
)
from curation.workspace.doctor.findings import Finding, fault, warning

_RESTORE = "Restore the latest backup into a new folder: `goldsift restore FILE --workspace DIR`."
_OR_RESTORE = _RESTORE.replace("Restore", "Otherwise restore")


class CannotCheck(Exception):
    """Something that the check needs is at fault, and another check says so."""


@dataclass
class Examined:
    """The workspace being checked. `sound` is a read-only context, once the database has passed."""

    folder: Path
    actor: Actor
    url: str | None
    closing: ExitStack
    sound: Context | None = None
    revision: str | None = None

    def reading(self) -> AbstractContextManager[Transaction]:
        if self.sound is None:
            raise CannotCheck
        return self.sound.database.reading()

    def skip_if_newer(self) -> None:
        """Skip the check if a newer version wrote the workspace, as its files would look wrong."""
        if self.revision and self.revision not in known_revisions():
            raise CannotCheck


def check_database(examined: Examined) -> Iterator[Finding]:
    try:
        database = database_for(examined.folder, examined.url, read_only=True)
        examined.closing.enter_context(closing(database))
        if database.file and not database.file.exists():
            yield fault(f"{database.file} is missing.", f"Put it back. {_OR_RESTORE}")
        else:
            yield from _check_reachable(examined, database)
    except GoldsiftError as error:
        yield from_error(error, "Fix that, and run `goldsift doctor` again.")


def from_error(error: GoldsiftError, otherwise: str) -> Finding:
    """Make a finding of an error, whose first sentence is the cause and whose rest is the fix."""
    problem, stop, mend = error.with_hint.partition(". ")
    return fault(problem + stop.strip(), mend or otherwise)


def _check_reachable(examined: Examined, database: Database) -> Iterator[Finding]:
    try:
        with database.reading() as tx:
            yield from _check_contents(examined, database, tx)
    except Unavailable as error:
        if database.file is None:
            raise Unavailable(str(error), hint=f"{URL_VARIABLE} names the database.") from None
        yield fault(error.with_hint, f"Check its permissions and its disk. {_OR_RESTORE}")


def _check_contents(examined: Examined, database: Database, tx: Transaction) -> Iterator[Finding]:
    if integrity.is_file_damaged(tx):
        yield fault(f"{database.name} is damaged: it fails SQLite's integrity check.", _RESTORE)
        return
    if (key := key_of_own_database(tx, examined.folder, database)) is None:
        raise no_records(examined.folder, database)
    revision = examined.revision = stored_revision(tx)
    if revision is None:
        yield fault("The database does not say which revision it has.", _RESTORE)
    elif revision not in known_revisions():
        yield fault("A newer Goldsift wrote this workspace.", "Upgrade Goldsift.")
    elif missing := integrity.missing_parts(tx, revision):
        yield fault(f"The database has lost {some_of(missing, 5)}.", _RESTORE)
    else:
        examined.sound = Context(examined.folder, database, key, examined.actor)
        yield from _check_rows(tx, revision)


def _check_rows(tx: Transaction, revision: str) -> Iterator[Finding]:
    for link in integrity.broken_links(tx, revision):
        yield fault(
            f"{link.table} has {counted(link.rows, 'row')} whose row in {link.target} is gone.",
            f"{_RESTORE} Or give those rows up, with this SQL: {link.removal};",
        )
    if revision != latest_revision():
        yield warning(
            f"An older Goldsift wrote this workspace (revision {revision}).",
            "Run any command, such as `goldsift queue list`. It backs up and upgrades by itself.",
        )
        return
    miscounted, recount = integrity.miscounted_items(tx)
    if miscounted:
        yield fault(
            f"The count of reviews is wrong for {counted(miscounted, 'item')}, as when an older "
            "Goldsift is left running after an upgrade.",
            f"Stop any that is. Then count again, with this SQL: {recount};",
        )
