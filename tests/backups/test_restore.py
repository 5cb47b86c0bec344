import gzip
import hashlib
import random
import shutil
import stat

import pytest
from filelock import FileLock

from curation.errors import BadInput
from curation.model.accounts import Browser
from curation.store.privacy.marks import marks
from curation.workspace.access import add_account, holder_of, sign_in
from curation.workspace.backups import back_up, restore
from curation.workspace.backups.archive import open_archive
from curation.workspace.privacy import mark_personal
from tests.backups.workspaces import LEAD, contents, every_byte, members, opened, repacked, sql
from tests.builders import conversation, label, make_queue
from tests.golden.steps import case, released
from tests.postgres import run_sql

BROWSER = Browser(address="127.0.0.1")


def test_a_workspace_goes_to_postgresql_and_back_unchanged(filled, postgres, tmp_path):
    url, there, back = postgres.new_database(), tmp_path / "there", tmp_path / "back"
    odd = conversation(
        "odd", "nul \0, one \1, \u2028, \\u0000 and 📦", metadata={"b": 1e-7, "a": 2**60}
    )
    with opened(filled) as context:
        make_queue(context, "odd \\ queue", [odd])
        label(context, "ana", "odd", "odd \\ queue", seconds=0.1 + 0.2)
        first = back_up(context, tmp_path / "first.zip").file
    restore(first, there, LEAD, url=url)
    with opened(there, url) as context:
        second = back_up(context, tmp_path / "second.zip").file
    restore(second, back, LEAD, url="")
    assert contents(filled) == contents(there, url) == contents(back)
    differing = {name for name, data in members(first).items() if members(second)[name] != data}
    assert differing == {"goldsift-backup.json", "tables/events.jsonl"}


@pytest.mark.databases
def test_no_id_or_release_number_is_given_out_twice(filled, database_url, tmp_path):
    with opened(filled, "") as context:
        last_mark = mark_personal(context, "c2", "post")
        with context.database.writing() as tx:
            tx.execute(marks.delete().filter_by(id=last_mark))
        restore(back_up(context, tmp_path / "b.zip").file, tmp_path / "new", LEAD, url=database_url)
    with opened(tmp_path / "new", database_url) as context:
        assert mark_personal(context, "c3", "tomorrow") == last_mark + 1
        make_queue(context, "next", [conversation("next")])
        label(context, "ana", "next", "next")
        assert released(context, case("next")).name == "v3"


def test_accounts_come_back_and_sessions_do_not(context, tmp_path):
    add_account(context, "Ana", "admin", "correct horse battery")
    session = sign_in(context, "Ana", "correct horse battery", BROWSER).secret
    restore(back_up(context, tmp_path / "b.zip").file, tmp_path / "new", LEAD, url="")
    with opened(tmp_path / "new", "") as restored:
        assert holder_of(context, session)
        assert members(tmp_path / "b.zip")["tables/sessions.jsonl"] == b""
        again = sign_in(restored, "Ana", "correct horse battery", BROWSER).secret
        assert (holder_of(restored, session), holder_of(restored, again).name) == (None, "Ana")


@pytest.mark.databases
def test_a_restore_may_follow_a_bare_init(original, backup, folder, goldsift):
    goldsift("init")
    result = goldsift("restore", backup)
    assert (result.code, "restart it" in result.err) == (0, True)
    assert contents(folder) == contents(original, "")


def test_other_files_may_lie_in_the_folder_and_are_left_alone(original, backup, folder, goldsift):
    shutil.copytree(original / "rubrics", folder / "rubrics")
    (folder / ".gitignore").write_text("mine")
    result = goldsift("restore", shutil.copy(backup, folder / "b.zip"))
    assert (result.code, "revoked or disabled since then" in result.err) == (0, True)
    assert f"Later erasures were read from {backup.parent}" in result.err
    assert (folder / ".gitignore").read_text() == "mine"
    assert (folder / "b.zip").read_bytes() == backup.read_bytes()
    assert contents(folder) == contents(original, "")
    assert goldsift("doctor").code == 0


@pytest.mark.parametrize(
    "use",
    [
        ["token", "create", "ci", "--role=reporter"],
        ["category", "retire", "Wrong tool call"],
        "goldsift.toml",
        "rubrics/mine.toml",
    ],
)
def test_a_workspace_that_has_been_used_is_refused_untouched(backup, folder, goldsift, use):
    goldsift("init")
    if isinstance(use, list):
        assert goldsift(*use).code == 0
    else:
        (folder / use).write_text("# mine")
    before = contents(folder)
    result = goldsift("restore", backup)
    assert (result.code, "is not empty" in result.err) == (2, True)
    assert contents(folder) == before


def test_a_database_that_is_someone_elses_is_refused(
    backup, postgres, goldsift, monkeypatch, tmp_path
):
    shop, unused = postgres.new_database(), postgres.migrated_database()
    run_sql(shop, "CREATE TABLE orders (id int)")
    monkeypatch.setenv("GOLDSIFT_DATABASE_URL", unused)
    goldsift("init", "--workspace", tmp_path / "other")
    for url, cause in [(shop, "other tables (orders)"), (unused, "holds another workspace")]:
        monkeypatch.setenv("GOLDSIFT_DATABASE_URL", url)
        result = goldsift("restore", backup)
        assert (result.code, cause in result.err) == (2, True)
        assert not (tmp_path / "workspace").exists()
    goldsift("token", "create", "ci", "--role=reporter", "--workspace", tmp_path / "other")
    assert "is not empty" in goldsift("restore", backup, "--workspace", tmp_path / "other").err


@pytest.mark.databases("postgresql")
def test_a_folder_whose_database_is_lost_takes_its_own_backup_and_no_other(
    context, backup, postgres, goldsift, monkeypatch, tmp_path
):
    make_queue(context, "q", [conversation("c0")])
    label(context, "ana", "c0")
    own, before = back_up(context, tmp_path / "own.zip").file, contents(context.folder)
    monkeypatch.setenv("GOLDSIFT_DATABASE_URL", postgres.new_database())
    assert "belongs to another PostgreSQL database" in goldsift("restore", backup).err
    assert goldsift("restore", own).code == 0
    assert contents(context.folder) == before


def with_file(path):
    def edit(found, manifest):
        found[f"files/{path}"] = b"x"
        manifest["files"][path] = hashlib.sha256(b"x").hexdigest()

    return edit


def without_table(found, manifest):
    del found["tables/labels.jsonl"], manifest["tables"]["labels"]


def without_queues(found, manifest):
    found["tables/queues.jsonl"] = b""
    manifest["tables"]["queues"]["sha256"] = hashlib.sha256().hexdigest()


EDITS = {
    "a changed row": (lambda f, _: f.update({"tables/labels.jsonl": b"[]\n"}), "not as it was"),
    "a lost member": (lambda f, _: f.pop("files/rubrics/rag.toml"), "manifest lists"),
    "an added member": (lambda f, _: f.update({"files/.env": b"x"}), "manifest lists"),
    "a path upwards": (with_file("../outside.toml"), "not those of a workspace"),
    "a path through a folder": (with_file("releases/../v1/cases.jsonl"), "not those of a"),
    "a backslash": (with_file("rubrics/a\\..\\..\\b.toml"), "not those of a workspace"),
    "a script": (with_file("judges/run.py"), "not those of a workspace"),
    "a lost table": (without_table, "not those of its revision"),
    "a newer format": (lambda _, m: m.update(format_version=2, more=1), "newer Goldsift"),
    "a newer revision": (lambda _, m: m.update(revision="9999"), "newer Goldsift"),
    "a broken manifest": (lambda _, m: m.pop("made_at"), "manifest of"),
}


@pytest.mark.parametrize("fault", EDITS)
def test_a_backup_that_was_altered_is_refused_and_nothing_is_made(
    backup, goldsift, tmp_path, fault
):
    edit, cause = EDITS[fault]
    result = goldsift("restore", repacked(backup, tmp_path / "b.zip", edit))
    assert (result.code, cause in result.err) == (2, True), result.err
    assert [each.name for each in tmp_path.iterdir()] == ["b.zip"]


def test_a_file_of_another_kind_is_named_as_such(original, backup, goldsift, tmp_path):
    other_zip = shutil.make_archive(tmp_path / "other", "zip", original / "rubrics")
    (tmp_path / "b.gz").write_bytes(gzip.compress(backup.read_bytes()))
    (tmp_path / "empty").touch()
    for file in (original / "goldsift.db", other_zip, tmp_path / "b.gz", tmp_path / "empty"):
        assert "is not a Goldsift backup" in goldsift("restore", file).err
    assert "There is no file" in goldsift("restore", original).err


def test_no_cut_or_flipped_bit_passes_with_other_contents(backup, tmp_path):
    whole, chance, refused = backup.read_bytes(), random.Random(1), 0
    for round_ in range(150):
        changed, place = bytearray(whole), chance.randrange(len(whole))
        changed[place] ^= 1 << chance.randrange(8)
        (tmp_path / "b.zip").write_bytes(changed if round_ % 5 else whole[:place])
        try:
            with open_archive(tmp_path / "b.zip") as archive:
                archive.verify()
        except BadInput:
            refused += 1
        else:
            assert members(tmp_path / "b.zip") == members(backup)
    assert refused > 100


@pytest.mark.databases
@pytest.mark.parametrize("after_init", [False, True])
def test_a_restore_that_fails_midway_leaves_things_as_they_were(
    backup, folder, goldsift, tmp_path, after_init
):
    if after_init:
        goldsift("init")
    before = after_init and contents(folder)
    result = goldsift("restore", repacked(backup, tmp_path / "b.zip", without_queues))
    assert (result.code, "refuses a row" in result.err) == (2, True)
    assert (folder.exists() and contents(folder)) == before
    assert goldsift("restore", backup).code == 0


def test_files_are_taken_back_if_one_cannot_be_written(backup, folder, goldsift):
    goldsift("init")
    (folder / "releases").write_text("in the way")
    before = contents(folder), sorted(each for each in every_byte(folder) if ".db" not in each.name)
    assert goldsift("restore", backup).code == 2
    after = contents(folder), sorted(each for each in every_byte(folder) if ".db" not in each.name)
    assert after == before


def test_a_second_restore_does_not_disturb_one_that_is_running(backup, folder, goldsift):
    (folder / "goldsift.restoring").mkdir(parents=True)
    with FileLock(folder / "goldsift.restoring" / "lock"):
        assert "Another restore" in goldsift("restore", backup).err
    assert goldsift("restore", backup).code == 0
    assert stat.S_IMODE((folder / "goldsift.db").stat().st_mode) == 0o600
    assert sql(folder, "SELECT action FROM events ORDER BY id")[-1] == ("workspace.restored",)
