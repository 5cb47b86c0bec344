"""A job's record holds nothing unredacted, and erasure and backups cover it."""

import pytest

from curation.errors import Conflict, NotFound
from curation.model.privacy import ErasureRequest
from curation.model.sampling import Filters
from curation.sampling.catalog.filters import parse_condition
from curation.workspace.backups import back_up, restore
from curation.workspace.jobs import ImportTask, Reading, list_jobs, resume_job, start_job
from curation.workspace.privacy import erase
from tests.backups.workspaces import opened
from tests.builders import conversation, make_queue, store
from tests.jobs.steps import JUDGING, PATIENCE, cut_off, finished, new_queue, upload
from tests.judging.model_server import Sends
from tests.sampling.chat_logs import bytes_on_disk, chats, jsonl


def test_files_are_numbered_and_never_named(context):
    importing = ImportTask(reading=Reading())
    files = upload(jsonl(chats(2)) + b"{broken\n", "zelda.jsonl") + upload(chats(1), "a.jsonl")

    left_out = finished(context, importing, files).progress
    failed = finished(context, importing, upload([{"n": 1}], "zelda.jsonl")).end

    assert (left_out.errors, left_out.latest_error[:15]) == (1, "File 2, line 3:")
    assert failed.message.startswith("File 1 has no conversation in it.")
    assert b"zelda" not in bytes_on_disk(context)


def test_neither_side_of_a_filter_is_stored_if_it_is_personal(context):
    store(context, [conversation("c0")])

    def filtered(text):
        return new_queue(filters=Filters(where=[parse_condition(context.key, text)]))

    assert cut_off(context, filtered("user=ann@example.org")).resumable
    with pytest.raises(Conflict, match="were not kept"):
        resume_job(context, cut_off(context, filtered("ann@example.org=user")).id)
    failed = finished(context, filtered("ann@example.org!=user"))

    assert failed.end.message.startswith("No conversation has '<EMAIL_1>' in its metadata.")
    assert b"ann@example.org" not in bytes_on_disk(context)


def test_what_a_judges_server_says_is_not_in_the_job(context, server):
    server.otherwise = lambda body: Sends(400, "Cannot read 'Where is order c0?'")
    make_queue(context, "five", 5)

    job = finished(context, JUDGING.model_copy(update={"queue": "five"}))

    assert (job.state, job.progress.errors) == ("failed", 5)
    assert "HTTP 400" in job.end.message
    assert "order" not in job.model_dump_json()


@pytest.mark.databases
def test_a_job_that_names_a_conversation_is_erased_with_it(context):
    store(context, [conversation("persimmon"), conversation("c1")])
    with pytest.raises(NotFound):
        start_job(context, new_queue(strategy="like", like="ann@example.org"))
    cut_off(context, new_queue(strategy="like", like="persimmon"))

    erase(context, ErasureRequest(conversation="persimmon"))

    assert list_jobs(context) == []


def test_a_job_in_a_backup_is_resumed_in_the_restored_workspace(context, tmp_path):
    store(context, [conversation("c0")])
    job = cut_off(context, new_queue())
    back_up(context, tmp_path / "backup.zip")

    restore(tmp_path / "backup.zip", tmp_path / "new", context.actor, url="")

    with opened(tmp_path / "new", "") as restored:
        restored = restored.acting_as(context.actor)
        assert resume_job(restored, job.id, wait=PATIENCE).state == "done"
