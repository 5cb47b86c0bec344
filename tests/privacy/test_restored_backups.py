"""A restore finds the record of what was erased after its backup, and applies it."""

import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from curation.model.privacy import ErasureRequest
from curation.store.privacy.removed_values import removed_values
from curation.workspace import open_workspace
from curation.workspace.backups import back_up
from curation.workspace.backups import restore as restore_backup
from curation.workspace.privacy import confirm_mark, erase, erasure_log, mark_personal
from tests.backups.workspaces import STORED, opened, unpacked
from tests.golden.steps import lines_in
from tests.privacy.quoting import (
    SUBJECT,
    TARGET,
    WORD,
    all_rows,
    files_holding,
    released_case,
    reviewed,
    tables_holding,
)

pytestmark = pytest.mark.databases("sqlite")


@pytest.fixture
def backup(context, tmp_path):
    reviewed(context)
    released_case(context)
    return back_up(context, tmp_path / "disk" / "old.zip").file


@pytest.fixture
def erased(context, backup):
    """The file of the record, after an erasure."""
    erase(context, ErasureRequest(subject=SUBJECT))
    return next(backup.parent.glob("goldsift-removals-*.json"))


@pytest.fixture
def restore(goldsift, tmp_path):
    return lambda *words: goldsift("restore", *words, "--workspace", tmp_path / "new")


def test_the_record_beside_the_backup_is_enough_and_names_nobody(
    context, backup, erased, restore, tmp_path
):
    context.folder.rename(tmp_path / "lost")
    result = restore(backup)
    assert "1 conversation, 1 approved case" in result.out
    assert files_holding(tmp_path / "new") == set()
    assert [w for w in (WORD, "ann.lee", f'"{TARGET}"') if w in erased.read_text().lower()] == []
    with opened(tmp_path / "new") as restored:
        assert erasure_log(restored) == erasure_log(context)


def test_a_backup_that_was_copied_alone_gets_the_record_from_its_workspace(
    backup, erased, restore, tmp_path
):
    assert restore(shutil.copy(backup, tmp_path / "copy.zip")).code == 0
    assert files_holding(tmp_path / "new") == set()


def test_without_a_record_it_says_so_and_one_can_be_named(
    context, backup, erased, restore, goldsift, tmp_path
):
    context.folder.rename(tmp_path / "lost")
    moved = erased.rename(tmp_path / "record.json")
    assert "is back" in goldsift("restore", backup, "--workspace", tmp_path / "other").err
    assert restore(backup, "--removals", tmp_path / "missing.json").code == 2
    assert restore(backup, "--removals", moved).code == 0
    assert files_holding(tmp_path / "new") == set()


def test_a_damaged_record_stops_a_restore_unless_it_is_ignored(backup, erased, restore, tmp_path):
    erased.write_bytes(erased.read_bytes()[:-9])
    result = restore(backup)
    assert (result.code, erased.name in result.err, (tmp_path / "new").exists()) == (2, True, False)
    assert restore(backup, "--ignore-removals").code == 0
    assert files_holding(tmp_path / "new")


def test_a_folder_of_backups_that_is_away_is_reported_and_caught_up_later(
    context, backup, goldsift, tmp_path
):
    away = backup.parent.rename(tmp_path / "away")
    result = goldsift("erase", "--subject", SUBJECT, "--yes")
    assert (result.code, "was not updated" in result.err) == (0, True)
    (record,) = away.rename(backup.parent).glob("*.json")
    assert goldsift("erasures", "--finish").code == 0
    assert '"subject"' in record.read_text()


def test_a_retention_rule_and_a_kept_case_take_no_more_than_they_did(
    context, backup, restore, tmp_path
):
    confirm_mark(context, mark_personal(context, TARGET, WORD), approved_cases="keep")
    erase(context, ErasureRequest(older_than=90))
    assert restore(backup).code == 0
    assert WORD in str(lines_in(tmp_path / "new/releases/refunds/v1")["kept"])
    with opened(tmp_path / "new") as restored:
        assert all_rows(restored)["labels"] == all_rows(context)["labels"]
        assert "conversations" not in tables_holding(restored)


def test_a_restore_that_stops_while_erasing_keeps_everyone_out_until_it_is_run_again(
    backup, erased, restore, goldsift, tmp_path, monkeypatch
):
    def fail(*_):
        raise KeyboardInterrupt

    for step in ("add_to_blocklist", "finish_erasures"):
        with monkeypatch.context() as patched:
            patched.setattr(f"curation.workspace.backups.restore_removals.{step}", fail)
            assert restore(backup).code == 130
        assert goldsift("logs", "export", "--workspace", tmp_path / "new").code == 2
    assert (restore(backup).code, files_holding(tmp_path / "new")) == (0, set())


def test_a_mark_that_revision_0003_confirmed_is_found_by_the_text_around_it(
    context, backup, restore, goldsift, tmp_path
):
    confirm_mark(context, mark_personal(context, TARGET, WORD), approved_cases="erase")
    with context.database.writing() as tx:
        tx.execute(removed_values.delete())
    for record in tmp_path.rglob("goldsift-removals-*.json"):
        record.unlink()
    assert goldsift("erasures", "--finish").code == restore(backup).code == 0
    assert files_holding(tmp_path / "new") == set()


def test_a_backup_of_revision_0003_loses_what_its_workspace_erased_later(
    goldsift, restore, tmp_path
):
    folder = unpacked(tmp_path / "workspace", "0003")
    (folder / "backups").mkdir(exist_ok=True)
    old = shutil.copy(STORED / "0003" / "backup.zip", folder / "backups")
    assert goldsift("erase", "--subject", "CUSTOMER-3", "--yes").code == 0
    assert goldsift("marks", "confirm", 1).code == 0
    assert restore(old).code == 0
    exports = [
        goldsift("logs", "export", "--workspace", at).out for at in (folder, tmp_path / "new")
    ]
    assert exports[0] == exports[1].replace("<REMOVED_2>", "<REMOVED_1>")
    assert ("lamp 3" in exports[1], "It is in the <REMOVED_" in exports[1]) == (False, True)
    assert goldsift("marks", "list", "--json", "--workspace", tmp_path / "new").json["marks"] == []


def test_a_restored_workspace_keeps_every_backup_folder_up_to_date(context, backup, tmp_path):
    weekly = back_up(context, tmp_path / "weekly" / "w.zip").file
    restore_backup(backup, tmp_path / "second", context.actor, url="")
    with closing(open_workspace(tmp_path / "second", context.actor, url="").database) as database:
        erase(
            replace(context, folder=tmp_path / "second", database=database),
            ErasureRequest(subject=SUBJECT),
        )
    shutil.rmtree(tmp_path / "second")
    shutil.rmtree(backup.parent)
    assert restore_backup(weekly, tmp_path / "third", context.actor, url="").reapplied.erased
