"""Backups, restores and upgrades under signal 9, and on a disk that fills."""

import random
import shutil
import signal

import pytest

from curation.workspace.backups import restore
from curation.workspace.backups.archive import open_archive
from tests.backups.workspaces import LEAD, contents, sql, unpacked
from tests.crashes.disks import small_disk
from tests.crashes.processes import GOLDSIFT, ROUNDS, Steps, steps_of


def moments(steps):
    """Around the commit and the last rename, and some at random."""
    last = {name: number for number, name in enumerate(steps)}
    chosen = {last["os.rename"], last["COMMIT"], len(steps) - 1}
    chosen |= set(random.Random(1).sample(range(len(steps)), min(ROUNDS - 1, len(steps))))
    return [Steps(each) for each in sorted(chosen)]


@pytest.fixture
def killed(start):
    """Yields after each kill. `arguments` sets the scene anew, and gives the command."""

    def killed(arguments):
        undisturbed = start(GOLDSIFT, *arguments(), prepare=[Steps()]).wait()
        assert undisturbed.code == 0, undisturbed.err
        for moment in moments(steps_of(undisturbed)):
            assert start(GOLDSIFT, *arguments(), prepare=[moment]).wait().code == -signal.SIGKILL
            yield

    return killed


def test_a_killed_backup_leaves_the_earlier_one_whole(filled, goldsift, killed, tmp_path):
    file = tmp_path / "nightly" / "b.zip"
    goldsift("backup", file)
    for _ in killed(lambda: ["backup", file]):
        with open_archive(file) as archive:
            archive.verify()
        assert goldsift("backup", file).code == 0
    assert [each for each in file.parent.iterdir() if each.suffix != ".json"] == [file]


@pytest.mark.databases
def test_a_killed_restore_leaves_no_workspace_to_open_and_a_rerun_finishes_it(
    request, original, backup, folder, database_url, goldsift, killed, monkeypatch
):
    def anew():
        shutil.rmtree(folder, ignore_errors=True)
        if database_url:
            url = request.getfixturevalue("postgres").new_database()
            monkeypatch.setenv("GOLDSIFT_DATABASE_URL", url)
        return ["restore", backup]

    expected = contents(original, "")
    for _ in killed(anew):
        if (folder / "goldsift.restoring").exists():
            assert all("has not finished" in goldsift(each).err for each in ("erasures", "init"))
            assert "Run the same `goldsift restore` again" in goldsift("doctor").out
        assert goldsift("erasures").code == 2
        assert goldsift("restore", backup).code == 0
        assert contents(folder) == expected
        assert not [*folder.rglob("*.partial"), *folder.glob("*.restoring")]


def test_a_killed_upgrade_is_done_again(original, folder, killed, monkeypatch):
    def anew():
        shutil.rmtree(folder, ignore_errors=True)
        return ["erasures", "--workspace", unpacked(folder)]

    monkeypatch.delenv("GOLDSIFT_DATABASE_URL", raising=False)
    for _ in killed(anew):
        assert sql(folder, "SELECT * FROM alembic_version") == [("0001",)]
        assert contents(folder) == contents(original)
        assert not list(folder.rglob("*.partial"))


def test_a_restore_that_fills_the_disk_leaves_nothing(original, backup, start, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        arguments = ["restore", backup, "--workspace", disk.folder / "new"]
        options = {"environment": {"GOLDSIFT_DATABASE_URL": ""}}
        for room in (0, 40_000, 300_000, None):
            disk.leave_room(room)
            process = start(GOLDSIFT, *arguments, prepare=[disk.enter], **options).wait()
            assert (process.code, (disk.seen / "new").exists()) == ((0, True), (2, False))[
                room is not None
            ]
            assert "Traceback" not in process.err
        shutil.copytree(disk.seen / "new", tmp_path / "taken-off")
    assert contents(tmp_path / "taken-off", "") == contents(original, "")


def test_an_upgrade_that_fills_the_disk_changes_no_record(original, start, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        unpacked(disk.seen / "old")
        arguments = ["erasures", "--workspace", disk.folder / "old"]
        options = {"environment": {"GOLDSIFT_DATABASE_URL": ""}}
        for room in (45_000, 120_000, None):
            disk.leave_room(room)
            process = start(GOLDSIFT, *arguments, prepare=[disk.enter], **options).wait()
            assert process.code == (0 if room is None else 2), process.err
        shutil.copytree(disk.seen / "old", tmp_path / "taken-off")
    restore(next(tmp_path.glob("taken-off/backups/*.zip")), tmp_path / "new", LEAD, url="")
    assert contents(tmp_path / "taken-off", "") == contents(tmp_path / "new", "")
    assert contents(tmp_path / "new", "") == contents(original, "")
