"""Jobs that a restart or a crash cut off."""

import subprocess
import sys

import pytest

from curation.errors import BadInput
from curation.model.sampling import Filters
from curation.sampling.catalog.filters import parse_condition
from curation.store.judges.verdicts import judgements
from curation.workspace.jobs import Reading, TopUpTask, list_jobs, resume_job, start_job
from curation.workspace.jobs.liveness import RunLock
from curation.workspace.jobs.runner import JobRun
from curation.workspace.judges import judge_file
from curation.workspace.queues import describe_queue, list_queues
from tests.builders import conversation, store
from tests.jobs.steps import JUDGING, PATIENCE, cut_off, finished, held_at, new_queue, until, upload
from tests.judging.model_server import Says
from tests.sampling.chat_logs import chats, ids

_JUDGES = """
import sys
from pathlib import Path
from curation.model.people import Actor
from curation.workspace import open_workspace
from curation.workspace.jobs import JudgeTask, start_job
import curation.workspace.judges.runs as runs

runs.redact_written = lambda context, texts, about: texts  # It would take seconds to load.
task = JudgeTask(judge="j", queue="q", options={"concurrency": 1})
print(start_job(open_workspace(Path(sys.argv[1]), Actor(name="lead")), task).id, flush=True)
sys.stdin.read()
"""


def test_a_job_runs_while_its_process_lives_and_is_cut_off_when_that_is_killed(context, server):
    server.script = [Says(), Says()]
    command = [sys.executable, "-c", _JUDGES, context.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        number = int(other.stdout.readline())
        until(context, lambda job: job.progress.done == 2 and len(server.bodies) == 3)
        context.now.advance(days=36_500)  # However long it is silent, as on a laptop that slept.
        assert resume_job(context, number).state == "running"
        context.now.advance(days=-36_500)
        other.kill()

    assert list_jobs(context)[0].state == "cut_off"
    server.goes_on.set()
    assert "2 judged, 0 from the cache, 2 done" in resume_job(context, 1, wait=PATIENCE).end.message
    with context.database.reading() as tx:
        assert len(judgements(tx)) == 4


def test_a_resumed_run_never_asks_another_version_of_its_judge(context, server):
    server.goes_on.set()
    job, file = cut_off(context, JUDGING), judge_file(context, "j")
    file.write_text(file.read_text().replace('model = "m"', 'model = "dearer"'))

    end = resume_job(context, job.id, wait=PATIENCE).end

    assert (end.state, server.bodies) == ("failed", [])
    assert "'j' has changed since this run" in end.message


@pytest.mark.databases
def test_an_upload_is_asked_for_again_and_the_other_settings_are_kept(context):
    store(context, [conversation("stored", metadata={"model": "m1"})])
    records = [
        {"id": each["id"], "traj": each["messages"], "model": f"m{number % 2}"}
        for number, each in enumerate(chats(6))
    ]
    only = Filters(where=[parse_condition(context.key, "model=m1")])
    task = new_queue(size=9, reading=Reading(mapping={"messages": "traj"}), filters=only)
    job = cut_off(context, task, upload(records))

    with pytest.raises(BadInput, match="Choose them again"):
        resume_job(context, job.id)
    with pytest.raises(BadInput, match="not the files that the job began with"):
        resume_job(context, job.id, upload(records[1:]))
    assert (job.state, list_queues(context)) == ("cut_off", [])

    resumed = resume_job(context, job.id, upload(records, "renamed.jsonl"), wait=PATIENCE)
    assert sorted(ids(describe_queue(context, "week"))) == ["c1", "c3", "c5"]
    assert resume_job(context, job.id, upload(records)) == resumed


def test_a_top_up_that_was_written_is_done_even_if_the_process_dies_next(context, monkeypatch):
    store(context, [conversation(f"c{number}") for number in range(9)])
    finished(context, new_queue())

    def dies_before_it_records_the_end(run):
        run._outcome()
        run._over.set()
        run.lock.remove()

    monkeypatch.setattr(JobRun, "_work", dies_before_it_records_the_end)
    job = finished(context, TopUpTask(queue="week", size={"amount": 2}))
    context.now.advance(hours=1)

    assert resume_job(context, job.id, wait=PATIENCE).end.message == "Added 2 items to 'week'."
    assert len(describe_queue(context, "week").items) == 5


def test_a_run_that_was_taken_for_dead_adds_nothing_after_the_resumed_one(context, monkeypatch):
    store(context, [conversation(f"c{number}") for number in range(9)])
    finished(context, new_queue())
    monkeypatch.setattr(RunLock, "is_held", lambda lock: None)
    monkeypatch.setattr(JobRun, "_watch", lambda run: None)

    with held_at("Reading conversations", 0) as reach:
        job = start_job(context, TopUpTask(queue="week", size={"amount": 2}))
        reach()
        assert list_jobs(context)[0].state == "running"
        context.now.advance(minutes=1)
        resume_job(context, job.id, wait=PATIENCE)

    assert (list_jobs(context)[0].state, len(describe_queue(context, "week").items)) == ("done", 5)
