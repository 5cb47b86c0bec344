"""Making a workspace, and opening one."""

import os
import shutil
from pathlib import Path

from curation.errors import BadInput, NotFound
from curation.model.people import Actor
from curation.review.default_categories import DEFAULT_CATEGORIES
from curation.store.categories import add_category, present_categories
from curation.store.database import Database
from curation.store.secret_key import create_secret_key, read_secret_key
from curation.store.upgrade import upgrade
from curation.workspace.bundled import STARTER_RUBRICS
from curation.workspace.context import Context
from curation.workspace.settings import FIRST_SETTINGS, SETTINGS_FILE, read_settings

DATABASE_FILE = "goldsift.db"


def is_workspace(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file() and (folder / DATABASE_FILE).is_file()


def create_workspace(folder: Path, actor: Actor) -> Context:
    """Make whatever is missing and overwrite nothing, so that running it again is harmless."""
    _refuse_another_database()
    (folder / "rubrics").mkdir(parents=True, exist_ok=True)
    for starter in STARTER_RUBRICS.glob("*.toml"):
        if not (folder / "rubrics" / starter.name).exists():
            shutil.copyfile(starter, folder / "rubrics" / starter.name)
    _write_if_missing(folder / ".gitignore", f"{DATABASE_FILE}*\ncatalog/\n")
    (folder / DATABASE_FILE).touch(mode=0o600)
    database = Database(folder / DATABASE_FILE)
    upgrade(database)
    with database.writing() as tx:
        create_secret_key(tx)
        if not present_categories(tx):
            for name, stage, description in DEFAULT_CATEGORIES:
                add_category(tx, name, stage=stage, description=description)
    database.close()
    # Last, so that an interrupted `init` leaves nothing that passes for a workspace.
    _write_if_missing(folder / SETTINGS_FILE, FIRST_SETTINGS)
    return open_workspace(folder, actor)


def open_workspace(folder: Path, actor: Actor) -> Context:
    _refuse_another_database()
    folder = folder.resolve()
    if not is_workspace(folder):
        raise NotFound(
            f"{folder} is not a Goldsift workspace. Run `goldsift init` there, "
            "or name another folder with --workspace."
        )
    read_settings(folder)  # A mistake in the file stops the command before it has begun.
    database = Database(folder / DATABASE_FILE)
    upgrade(database)
    with database.reading() as tx:
        return Context(folder, database, read_secret_key(tx), actor)


def _refuse_another_database() -> None:
    """Ignoring it would put labels in a local file that someone takes for a shared database."""
    if os.environ.get("GOLDSIFT_DATABASE_URL"):
        raise BadInput(
            f"GOLDSIFT_DATABASE_URL is set, but this version has only {DATABASE_FILE}. Unset it."
        )


def _write_if_missing(file: Path, text: str) -> None:
    if not file.exists():
        file.write_text(text, encoding="utf-8")
