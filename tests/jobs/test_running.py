"""Progress, Cancel, double clicks, and who may do what with a job."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from curation.errors import Conflict, NotAllowed, NotFound
from curation.model.redaction_settings import RedactionSettings
from curation.store.jobs import jobs_with
from curation.store.judges.verdicts import latest_verdicts
from curation.workspace.access import add_account, change_role
from curation.workspace.jobs import (
    ImportTask,
    Reading,
    RedactAgainTask,
    TopUpTask,
    cancel_job,
    dismiss_job,
    list_jobs,
    start_job,
)
from curation.workspace.queues import describe_queue, list_queues, rename_queue
from curation.workspace.redaction import save_redaction_settings, settings_in_use
from tests.builders import acting, conversation, store
from tests.jobs.steps import JUDGING, finished, held_at, join_jobs, new_queue, until, upload
from tests.judging.model_server import Says, Sends
from tests.sampling.chat_logs import bytes_on_disk, chat, chats, stored
from tests.signed_in import PASSWORD


@pytest.mark.databases
def test_a_hanging_judge_shows_its_errors_and_its_silence_and_is_cancelled(context, server):
    server.script = [Says(), Sends(500)]
    job = start_job(context, JUDGING)

    progress = until(context, lambda job: job.progress.silent_seconds).progress
    assert (progress.stage, progress.done, progress.total, progress.errors) == ("Judging", 2, 4, 1)
    assert "HTTP 500" in progress.latest_error
    cancel_job(context, job.id)

    end = until(context, lambda job: job.end).end
    assert (end.state, len(server.bodies)) == ("cancelled", 3)
    assert "Verdicts are saved for 1 of 4 conversations." in end.message
    with context.database.reading() as tx:
        assert sorted(each.answer for each in latest_verdicts(tx)) == ["error", "yes"]


def test_a_judge_run_with_errors_is_not_complete_and_a_broken_one_has_failed(context, server):
    server.script = [Sends(500), Says(), Says(), Says(), Sends(401)]

    partly = finished(context, JUDGING)
    context.now.advance(minutes=1)
    broken = finished(context, JUDGING)

    assert (partly.state, partly.end.complete, broken.state) == ("done", False, "failed")
    assert "refused the key" in broken.end.message


def test_a_cancelled_import_counts_what_it_stored(context):
    # Each of these fills a tenth of a write.
    records = [chat(f"c{number}", reply="ok " * 33_000) for number in range(12)]
    with held_at("Redacting", 11) as reach:
        job = start_job(context, ImportTask(reading=Reading()), upload(records))
        reach()
        cancel_job(context, job.id)

    assert len(stored(context)) == 10
    assert list_jobs(context)[0].end.message.endswith("the workspace keeps 10 conversations.")


def test_a_cancelled_sample_makes_no_queue_and_stores_nothing(context):
    with held_at("Redacting", 2) as reach:
        job = start_job(context, new_queue(reading=Reading()), upload(chats(5)))
        reach()
        cancel_job(context, job.id)

    assert list_jobs(context)[0].end.message == "Cancelled. No queue was made."
    assert (list_queues(context), stored(context)) == ([], {})


def test_redacting_again_clears_the_files_when_it_is_cancelled(context):
    store(context, [conversation(f"c{n:02}", "Falcon" if n < 25 else "Fine.") for n in range(27)])
    settings = RedactionSettings(always_remove=("Falcon",))
    save_redaction_settings(context, settings, replacing=RedactionSettings())
    with held_at("Redacting again", 25) as reach:
        job = start_job(context, RedactAgainTask())
        reach()
        cancel_job(context, job.id)

    assert "It had read 25 of 27 conversations" in list_jobs(context)[0].end.message
    assert [use.conversations for use in settings_in_use(context)] == [25, 2]
    assert b"Falcon" not in b"".join(f.read_bytes() for f in context.folder.glob("goldsift.db*"))


@pytest.mark.databases
def test_a_double_click_starts_one_job_and_a_later_click_another(context):
    store(context, [conversation(f"c{number}") for number in range(9)])
    finished(context, new_queue())
    top_up = TopUpTask(queue="week", size={"amount": 2})

    with ThreadPoolExecutor(2) as clicks:
        started = {job.id for job in clicks.map(finished, [context] * 2, [top_up] * 2)}
    join_jobs()
    assert started == {finished(context, top_up).id}
    assert len(describe_queue(context, "week").items) == 5

    context.now.advance(seconds=5)
    assert finished(context, top_up).end.message == "Added 2 items to 'week'."


def test_a_job_follows_its_renamed_queue_and_none_runs_beside_it(context, server):
    start_job(context, JUDGING)
    rename_queue(context, "q", "renamed")

    with pytest.raises(Conflict, match="lead is running this job"):
        start_job(context, JUDGING.model_copy(update={"queue": "renamed"}))

    (job,) = list_jobs(context)
    assert (job.about["queue"], job.title) == ("renamed", "Run the judge 'j' on 'renamed'")
    cancel_job(context, job.id)
    until(context, lambda job: job.end)


def test_a_job_is_its_owners_and_nobody_runs_the_same_work_beside_it(context, server):
    job, ann = start_job(context, JUDGING), acting(context, "ann")

    assert list_jobs(ann) == []
    with pytest.raises(NotFound):
        cancel_job(ann, job.id)
    with pytest.raises(Conflict, match="lead is running this job"):
        start_job(ann, JUDGING)
    with pytest.raises(Conflict, match="Cancel it first"):
        dismiss_job(context, job.id)
    with pytest.raises(NotAllowed, match="needs the role admin"):
        start_job(acting(context, "cy", role="curator"), RedactAgainTask())
    cancel_job(context, job.id)
    join_jobs()


def test_a_job_stops_when_its_owner_loses_the_role(context, server):
    add_account(context, "lead", "admin", PASSWORD)
    add_account(context, "ann", "curator", PASSWORD)
    ann = acting(context, "ann", role="curator", signed_in=True)
    start_job(ann, JUDGING)

    change_role(context, "ann", "reviewer")

    assert "your account may no longer" in until(ann, lambda job: job.end).end.message


def test_a_fault_in_the_code_fails_the_job_and_is_never_quoted(context, monkeypatch, caplog):
    def fail(*_, **__):
        raise KeyError("ann" + "@example.org")

    monkeypatch.setattr("curation.workspace.jobs.log_tasks.create_queue", fail)

    assert finished(context, new_queue()).state == "failed"
    assert "KeyError" in caplog.text
    assert b"ann@example.org" not in bytes_on_disk(context) + caplog.text.encode()


def test_old_results_leave_the_list_and_then_the_database(context):
    store(context, [conversation("c0")])
    finished(context, new_queue("old"))
    context.now.advance(days=5)
    assert list_jobs(context) == []

    context.now.advance(days=26)
    new = finished(context, new_queue("new"))
    with context.database.reading() as tx:
        assert jobs_with(tx) == [new]
    dismiss_job(context, new.id)
    assert list_jobs(context) == []
