"""Each command runs on a full disk, and then with a little more room each time."""

import re
import shutil
import sys
from dataclasses import replace
from functools import partial

import httpx2
import pytest

from curation.workspace.judges import draft_judge
from tests.builders import conversation, make_queue, store
from tests.crashes import jobs
from tests.crashes.disks import small_disk
from tests.crashes.processes import ROUNDS, bytes_under
from tests.crashes.serving import Reviewer, free_port, serve
from tests.golden.steps import case, jsonl, released

_SAYS_WHY = re.compile("disk is full|No space left|File too large")


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        yield disk


@pytest.fixture
def on_disk(disk, copy):
    """Makes a copy of the context's workspace on the small disk."""

    def on_disk():
        place = copy()
        shutil.copytree(place.folder, disk.seen / "workspace")
        return replace(place, folder=disk.folder / "workspace")

    return on_disk


def files_on(disk):
    """But for the database, whose files change even when its records do not."""
    found = (each for each in disk.seen.rglob("*") if each.is_file())
    kept = (each for each in found if not each.name.startswith(("ballast", "goldsift.db")))
    return {each.relative_to(disk.seen): each.read_bytes() for each in kept}


def rooms(growth):
    """The more rounds, the more places at which the room runs out. SQLite needs 8 pages to open."""
    yield 0
    pages = 1
    while True:
        yield 4096 * (8 + pages)
        pages += max(pages * (growth - 1) * 2 // ROUNDS, 1)


def refusals(disk, attempt, growth=2):
    """Yields after each attempt that failed for lack of room. The last one succeeds."""
    for room in rooms(growth):
        disk.leave_room(room)
        process = attempt()
        if process.code == 0:
            assert room, "It wrote nothing."
            disk.leave_room(None)
            return
        assert (process.code, "Traceback" in process.err) == (2, False), process.err
        assert _SAYS_WHY.search(process.err), process.err
        assert not list(disk.seen.rglob("*.partial"))
        yield process


def state_on(disk, place, tmp_path):
    shutil.rmtree(tmp_path / "taken-off", ignore_errors=True)
    shutil.copytree(disk.seen / "workspace", tmp_path / "taken-off")
    return replace(place, folder=tmp_path / "taken-off").state()


@pytest.mark.parametrize(
    "job", [jobs.importing, jobs.drawing, jobs.judging, jobs.releasing, jobs.erasing]
)
def test_a_job_says_that_the_disk_is_full_and_finishes_once_there_is_room(
    job, context, disk, on_disk, copy, run, server, tmp_path
):
    arguments, undisturbed = job(context, tmp_path, server), copy()
    assert run(undisturbed, arguments).code == 0
    expected, place = undisturbed.state(), on_disk()
    for _ in refusals(disk, lambda: run(place, arguments, disk.enter), growth=6):
        assert jobs.RAW.encode() not in bytes_under(disk.seen / "workspace")
    assert state_on(disk, place, tmp_path) == expected
    assert jobs.DOOMED.encode() not in bytes_under(disk.seen)


def exporting(context, folder, disk):
    release = released(context, *(case(f"c{n}", input="long " * 400 + str(n)) for n in range(30)))
    (disk.seen / "out.csv").write_text("an earlier export")
    return ["golden", "export", release, "--to=csv", "--output", disk.folder / "out.csv"]


def reporting(context, folder, disk):
    release = released(context, case())
    outputs = jsonl(folder / "o.jsonl", {"id": "late-refund", "output": {"decision": "deny"}})
    (disk.seen / "report.json").write_text("an earlier baseline")
    return ["gate", release, "--outputs", outputs, "--report", disk.folder / "report.json"]


def backing_up(context, folder, disk):
    make_queue(context)
    return ["backup", disk.folder / "backup.zip"]


def saving_a_rubric(context, folder, disk):
    edited = (context.folder / "rubrics" / "default.toml").read_text().replace("?", ", or not?")
    (folder / "default.toml").write_text(edited)
    return ["rubric", "add", folder / "default.toml", "--replace"]


def adding_an_example(context, folder, disk):
    store(context, [conversation("example")], split="dev")
    make_queue(context)
    draft_judge(context, "j", question="task", model="pinned", base_url="http://127.0.0.1:9")
    return ["judge", "add-example", "j", "example", "--answer=no"]


def adding_a_judge(context, folder, disk):
    return ["judge", "new", "j", "--question=task", "--model=pinned"]


@pytest.mark.parametrize(
    "job", [exporting, reporting, backing_up, saving_a_rubric, adding_a_judge, adding_an_example]
)
def test_no_file_changes_until_there_is_room_for_all_of_it(
    job, context, disk, on_disk, run, tmp_path
):
    arguments, place = job(context, tmp_path, disk), on_disk()
    before = files_on(disk)
    for _ in refusals(disk, lambda: run(place, arguments, disk.enter)):
        assert files_on(disk) == before
    assert files_on(disk) != before


def test_settings_are_saved_whole_or_stay_as_they_were(disk, on_disk, start):
    place, before = on_disk(), files_on(disk)
    main, environment = "tests.crashes.jobs:save_settings", place.environment
    for _ in refusals(
        disk, lambda: start(main, prepare=[disk.enter], environment=environment).wait()
    ):
        assert files_on(disk) == before
    assert "heron" in (disk.seen / "workspace" / "goldsift.toml").read_text()


def print_into(file):
    sys.stdout = file.open("w")


def test_output_that_does_not_fit_is_an_error(context, disk, copy, run):
    make_queue(context)
    place, into = copy(), partial(print_into, disk.folder / "out.jsonl")
    for _ in refusals(disk, lambda: run(place, ["logs", "export"], disk.enter, into)):
        pass
    assert (disk.seen / "out.jsonl").read_text().count("\n") == 3


def test_init_leaves_no_half_of_a_workspace(disk, context, run):
    place = jobs.Place(disk.folder / "new", "")
    for _ in refusals(disk, lambda: run(place, ["init"], disk.enter)):
        assert not (disk.seen / "new" / "goldsift.toml").exists()
    for name in ("goldsift.toml", "rubrics/default.toml"):
        assert (disk.seen / "new" / name).read_bytes() == (context.folder / name).read_bytes()


def test_a_label_gets_a_503_and_is_saved_by_the_same_server_later(
    context, disk, on_disk, start, tmp_path
):
    make_queue(context)
    place, port = on_disk(), free_port()
    app, reviewer = serve(start, place, port, disk.enter), Reviewer(context, "ana", port)
    reviewer.answer_next()
    disk.leave_room(0, app)
    with pytest.raises(httpx2.HTTPStatusError) as refused:
        reviewer.send()
    assert refused.value.response.status_code == 503
    assert _SAYS_WHY.search(refused.value.response.json()["error"])
    disk.leave_room(None, app)
    reviewer.review()
    app.kill()
    assert "Traceback" not in app.err
    assert state_on(disk, place, tmp_path)["rows"]["labels"] == len(reviewer.acknowledged) == 3
