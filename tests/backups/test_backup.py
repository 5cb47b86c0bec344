import json
import random
import stat
import subprocess
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from curation.model.privacy import ErasureRequest
from curation.workspace.backups import back_up, creation, restore
from curation.workspace.privacy import erase
from tests.backups.workspaces import LEAD, contents, members, sql
from tests.builders import conversation, label, make_queue, store
from tests.golden.steps import case, released
from tests.sampling.chat_logs import draw


def test_a_backup_is_private_and_says_what_it_holds(filled, goldsift, tmp_path):
    result = goldsift("backup", tmp_path / "nightly" / "b.zip", "--json")
    assert [result.json[key] for key in ("conversations", "labels", "releases")] == [14, 22, 2]
    assert stat.S_IMODE((tmp_path / "nightly" / "b.zip").stat().st_mode) == 0o600
    assert sql(filled, "SELECT action FROM events ORDER BY id")[-1] == ("workspace.backed_up",)


def test_logs_and_secrets_that_lie_in_the_folder_stay_out(filled, goldsift):
    strays = [".env", "logs.jsonl", "secrets.toml", "rubrics/.env", "judges/keys.txt"]
    strays += ["catalog/logs.parquet", "releases/refunds/v1/outputs.jsonl"]
    for path in strays:
        (filled / path).write_text("raw and secret")
    sql(filled, "CREATE TABLE replication AS SELECT 'raw and secret'")
    assert goldsift("backup", filled / "b.zip").code == 0
    assert b"raw and secret" not in b"".join(members(filled / "b.zip").values())


def test_a_backup_replaces_an_earlier_one_and_no_other_file(filled, goldsift, tmp_path):
    file = tmp_path / "b.zip"
    file.touch()
    assert goldsift("backup", file, "--json").json["replaced"] is False
    assert "in place of an earlier backup" in goldsift("backup", file).out
    (tmp_path / "notes.txt").write_text("mine")
    goldsift("init", "--workspace", tmp_path / "other")
    goldsift("backup", tmp_path / "others.zip", "--workspace", tmp_path / "other")
    own = [filled / name for name in ("goldsift.db", "goldsift.db-wal", "rubrics/new.toml")]
    for taken in (tmp_path / "notes.txt", tmp_path / "others.zip", tmp_path, *own):
        before = taken.read_bytes() if taken.is_file() and taken not in own else None
        assert goldsift("backup", taken).code == 2
        assert before is None or taken.read_bytes() == before
    assert goldsift("doctor").code == 0


def test_a_database_that_could_not_be_restored_is_not_backed_up(filled, goldsift, tmp_path):
    sql(filled, "DELETE FROM queues")
    result = goldsift("backup", tmp_path / "b.zip")
    assert (result.code, "goldsift doctor" in result.err) == (2, True)
    assert not (tmp_path / "b.zip").exists()


def releasing(context):
    released(context, case("second", input="another"))


def erasing(context):
    erase(context, ErasureRequest(conversation="c0"))


def drawing(context):
    draw(context, "later", size=2)


@pytest.mark.parametrize("work", [releasing, erasing, drawing])
def test_the_files_agree_with_the_records_whatever_happens_as_they_are_copied(
    context, tmp_path, monkeypatch, work
):
    make_queue(context)
    released(context, case(source={"conversation": "c0"}))
    copy_files, waiting = creation.NewBackup.copy_files, [work]

    def copy_then_work(backup):
        copy_files(backup)
        while waiting:
            waiting.pop()(context)

    monkeypatch.setattr(creation.NewBackup, "copy_files", copy_then_work)
    restore(back_up(context, tmp_path / "b.zip").file, tmp_path / "new", LEAD, url="")
    assert contents(tmp_path / "new", "") == contents(context.folder)


@pytest.mark.databases
def test_people_work_on_while_the_records_are_copied_and_none_of_it_gets_in(context, tmp_path):
    make_queue(context)
    label(context, "ana", "c0")
    before, tables = contents(context.folder), []

    def work(_stage, done, _total):
        tables.append(done)
        if done in (0, 20):
            with ThreadPoolExecutor() as colleague:
                colleague.submit(label, context, f"reviewer {done}", "c1").result(timeout=60)
                colleague.submit(released, context, case(f"c{done}", input=done)).result(timeout=60)

    restore(back_up(context, tmp_path / "b.zip", work).file, tmp_path / "new", LEAD, url="")
    assert len(tables) > 20
    assert contents(tmp_path / "new", "") == before != contents(context.folder)


@pytest.mark.databases
def test_memory_does_not_grow_with_the_workspace(context, tmp_path):
    def peak_after(prefix, count):
        reply = random.Random(1).randbytes(2000).hex()
        store(context, [conversation(f"{prefix}{n}", reply) for n in range(count)])
        tracemalloc.start()
        try:
            file = back_up(context, tmp_path / "b.zip").file
            restore(file, tmp_path / prefix, LEAD, url="")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    small, large = peak_after("a", 400), peak_after("b", 800)
    assert large - small < 2_000_000  # The added rows alone take three times that.


def test_the_file_is_as_the_docs_describe_it(backup):
    found = members(backup)
    manifest = json.loads(found["goldsift-backup.json"])
    assert (manifest["format"], manifest["format_version"]) == ("goldsift-backup", 1)
    columns = dict(manifest["tables"]["labels"]["columns"])
    row = dict(zip(columns, json.loads(found["tables/labels.jsonl"].split(b"\n")[0]), strict=True))
    assert (row["blind"], json.loads(row["answers"])["task"]) == (True, "yes")
    assert row["created_at"].startswith("2026-12-25T22:")
    assert "files/releases/refunds/v2/manifest.json" in found


@pytest.mark.parametrize(
    ("place", "own_rules"), [("b.zip", None), ("backups/nightly.bak", "# The team's own.")]
)
def test_git_leaves_out_a_backup_in_the_workspace(context, goldsift, place, own_rules):
    if own_rules:
        (context.folder / ".gitignore").write_text(own_rules)
    assert goldsift("backup", context.folder / place).code == 0
    subprocess.run(["git", "init", "--quiet"], cwd=context.folder, check=True)
    asked = ["git", "check-ignore", place, "goldsift.toml"]
    assert subprocess.check_output(asked, cwd=context.folder, text=True).split() == [place]
