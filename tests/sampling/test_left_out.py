"""Each way in says what reading left out, and quotes none of it."""

import json
import re

import pytest

from curation.workspace.jobs import ImportTask, Reading
from tests.jobs.steps import finished, new_queue, upload
from tests.sampling.chat_logs import bytes_on_disk, chat, write

GOAL = "Send the refund to ann.lee@example.com today."
NOTES = {"mia_castellan": "She has asked for this twice already."}
RECORDS = [chat("a", task={"goal": GOAL}, notes=NOTES), chat("b", task={"goal": GOAL})]
LINES = ("task.goal: 2 texts, 90 characters", "notes.*: 1 text, 37 characters")


@pytest.fixture
def log(tmp_path):
    return write(tmp_path, RECORDS)


@pytest.mark.parametrize(
    "command", [["preview"], ["import"], ["queue", "create", "q", "--size", 2]]
)
def test_a_command_names_the_fields(context, goldsift, log, command):
    result = goldsift(*command, log)
    assert (result.code, result.err.splitlines()[1:3]) == (0, [f"  {line}" for line in LINES])
    assert "--map metadata.NAME=FIELD" in result.err
    assert not any(word in result.out + result.err for word in ("refund", "castellan", "twice"))


def test_a_draw_accounts_for_its_sample_and_an_import_for_duplicates_too(context, goldsift, log):
    assert "task.goal: 1 text," in goldsift("queue", "create", "q", "--size", 1, log).err
    report = goldsift("import", log, "--json").json
    assert report["duplicate"] == 1
    assert report["left_out"]["fields"][0] == {
        "field": "task.goal",
        "texts": 2,
        "characters": 90,
        "outside_conversations": False,
    }


def test_a_kept_field_is_redacted_and_no_longer_reported(context, goldsift, tmp_path):
    result = goldsift("import", write(tmp_path, RECORDS[1:]), "--map", "metadata.goal=task.goal")
    stored = json.loads(goldsift("logs", "export").out)
    assert result.err == ""
    assert re.fullmatch(r"Send the refund to <EMAIL_\w+> today\.", stored["metadata"]["goal"])


@pytest.mark.parametrize("task", [ImportTask(reading=Reading()), new_queue(reading=Reading())])
def test_a_job_names_the_fields(context, task):
    assert finished(context, task, upload(RECORDS)).end.left_out == LINES
    assert b"castellan" not in bytes_on_disk(context)
