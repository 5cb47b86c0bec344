"""Creates and opens a workspace. A `url` overrides GOLDSIFT_DATABASE_URL."""

from contextlib import ExitStack, closing
from pathlib import Path

from curation.disk import write_whole
from curation.errors import NotFound
from curation.model.people import Actor
from curation.review.default_categories import DEFAULT_CATEGORIES
from curation.store.db.database import Database
from curation.store.db.secret_key import create_secret_key, read_secret_key
from curation.store.db.upgrades import upgrade
from curation.store.review.categories import add_category, present_categories
from curation.workspace.backups.preconditions import refuse_half_restored, refuse_newer
from curation.workspace.backups.upgrades import bring_up_to_date
from curation.workspace.core import database_identity
from curation.workspace.core.bundled_files import STARTER_RUBRICS
from curation.workspace.core.context import Context
from curation.workspace.core.settings import FIRST_SETTINGS, SETTINGS_FILE, read_settings


def create_workspace(folder: Path, actor: Actor, *, url: str | None = None) -> Context:
    """Make whatever is missing and overwrite nothing, so that running it again is harmless."""
    folder = folder.resolve()
    refuse_half_restored(folder)
    refuse_newer(folder, url)
    with closing(database_identity.database_for(folder, url)) as database:
        _create_records(folder, database, actor)
    (folder / "rubrics").mkdir(exist_ok=True)
    for starter in STARTER_RUBRICS.glob("*.toml"):
        _write_if_missing(folder / "rubrics" / starter.name, starter.read_text(encoding="utf-8"))
    _write_if_missing(folder / database_identity.IGNORE_FILE, database_identity.IGNORED)
    # The settings come last, so that an interrupted `init` does not look like a workspace.
    _write_if_missing(folder / SETTINGS_FILE, FIRST_SETTINGS)
    return open_workspace(folder, actor, url=url)


def open_workspace(folder: Path, actor: Actor, *, url: str | None = None) -> Context:
    folder = folder.resolve()
    refuse_half_restored(folder)
    if not database_identity.is_workspace(folder):
        raise NotFound(
            f"{folder} is not a Goldsift workspace. Run `goldsift init` there, "
            "or name another folder with --workspace."
        )
    refuse_newer(folder, url)
    read_settings(folder)  # A mistake in the file stops the command before it has begun.
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(database_identity.database_for(folder, url)))
        with database.reading() as tx:
            key = database_identity.key_of_own_database(tx, folder, database)
        if key is None:
            raise database_identity.no_records(folder, database)
        bring_up_to_date(folder, database, actor)
        on_failure.pop_all()
    return Context(folder, database, key, actor)


def _create_records(folder: Path, database: Database, actor: Actor) -> None:
    if database.file:
        folder.mkdir(parents=True, exist_ok=True)
        database.file.touch(mode=0o600)
    with database.writing() as tx:
        is_empty = database_identity.key_of_own_database(tx, folder, database) is None
        if is_empty and not database.file and database_identity.is_workspace(folder):
            raise database_identity.no_records(folder, database)
    if is_empty:
        upgrade(database)
    else:
        bring_up_to_date(folder, database, actor)
    with database.writing() as tx:
        database_identity.key_of_own_database(
            tx, folder, database
        )  # Another `init` may have taken it meanwhile.
        create_secret_key(tx)
        if not present_categories(tx):
            for name, stage, description in DEFAULT_CATEGORIES:
                add_category(tx, name, stage=stage, description=description)
        folder.mkdir(parents=True, exist_ok=True)
        database_identity.tie_to_database(folder, database, read_secret_key(tx))


def _write_if_missing(file: Path, text: str) -> None:
    if not file.exists():
        write_whole(file, text.encode())
