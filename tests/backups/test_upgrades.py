import shutil
from contextlib import closing

import pytest

from curation.store.db.upgrades import latest_revision, stored_revision
from curation.workspace.backups import restore, upgrades
from curation.workspace.core.database_identity import database_for
from tests.backups.workspaces import LEAD, contents, every_byte, older_workspace, sql, unpacked
from tests.crashes.processes import GOLDSIFT
from tests.postgres import run_sql

AUTOMATIC = "backups/before-upgrade-from-0001.zip"


@pytest.fixture
def older(folder, database_url):
    return older_workspace(folder, database_url)


def revision_of(folder):
    with closing(database_for(folder)) as database, database.reading() as tx:
        return stored_revision(tx)


@pytest.mark.parametrize("command", [["queue", "list"], ["init"]])
def test_any_command_backs_up_upgrades_and_says_so(older, original, goldsift, tmp_path, command):
    result = goldsift(*command, "--json")
    assert result.json
    assert f"from revision 0001 to {latest_revision()}, after a backup to" in result.err
    assert (revision_of(older), goldsift(*command).err) == (latest_revision(), "")
    assert restore(older / AUTOMATIC, tmp_path / "new", LEAD, url="").revision == "0001"
    assert contents(tmp_path / "new", "") == contents(older) == contents(original, "")


@pytest.mark.databases
def test_processes_that_start_together_upgrade_once(older, original, start):
    started = [start(GOLDSIFT, "queue", "list", "--workspace", older) for _ in range(4)]
    assert [each.wait().code for each in started] == [0] * 4, [each.err for each in started]
    assert sum("Upgrading" in each.err for each in started) == 1
    assert contents(older) == contents(original, "")


def test_nothing_is_migrated_if_the_backup_fails(older, goldsift):
    (older / AUTOMATIC / "in the way").mkdir(parents=True)
    result = goldsift("queue", "list")
    assert (result.code, revision_of(older)) == (2, "0001")
    assert "was not upgraded, as its backup failed" in result.err


@pytest.mark.databases
def test_an_upgrade_that_fails_at_its_last_step_leaves_the_old_revision(
    older, goldsift, monkeypatch
):
    def fail(*_, **__):
        raise OSError("The disk has gone.")

    with monkeypatch.context() as patched:
        patched.setattr(upgrades, "add_event", fail)
        assert (goldsift("queue", "list").code, revision_of(older)) == (2, "0001")
    assert goldsift("queue", "list").code == 0


@pytest.mark.parametrize(
    "removal", [["erase", "--conversation=c2", "--yes"], ["marks", "confirm", "1"]]
)
def test_removing_text_deletes_the_automatic_backup_and_says_so(older, goldsift, removal):
    assert AUTOMATIC in goldsift("erase", "--conversation=c2").out
    assert goldsift("backup", older / "backups" / "mine.zip").code == 0
    (older / ".goldsift-killed.partial").mkdir()
    result = goldsift(*removal)
    assert not list(older.glob("*.partial"))
    assert (result.code, f"Deleted {older / AUTOMATIC}" in result.err) == (0, True)
    assert [each.name for each in older.glob("backups/*.zip")] == ["mine.zip"]


@pytest.mark.parametrize("after_a_crash", [False, True])
def test_a_newer_workspace_is_refused_with_every_byte_as_it_was(
    folder, backup, goldsift, tmp_path, after_a_crash
):
    newer = unpacked(tmp_path / "newer")
    (newer / "goldsift.toml").write_text("[telepathy]\non = true")
    (newer / "rubrics" / "rag.toml").unlink()
    with closing(database_for(newer, "")) as database:
        with database.writing() as tx:
            tx.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        if not after_a_crash:
            database.close()
        shutil.copytree(newer, folder, ignore=shutil.ignore_patterns("*-shm"))
    before = every_byte(folder)
    for command in (["queue", "list"], ["init"], ["backup", tmp_path / "b"], ["restore", backup]):
        result = goldsift(*command, "--workspace", folder)
        assert (result.code, "newer Goldsift" in result.err) == (2, True), result.err
    assert "newer Goldsift" in goldsift("doctor").out
    # To read a write-ahead log, SQLite must make an index of it.
    (folder / "goldsift.db-shm").unlink(missing_ok=not after_a_crash)
    assert every_byte(folder) == before
    assert sql(folder, "SELECT * FROM alembic_version") == [("9999",)]


@pytest.mark.databases("postgresql")
def test_a_newer_database_on_postgresql_is_refused(context, database_url, goldsift):
    run_sql(database_url, "UPDATE alembic_version SET version_num = '9999'")
    before = every_byte(context.folder)
    assert all("newer Goldsift" in goldsift(each).err for each in ("init", "erasures"))
    assert every_byte(context.folder) == before
