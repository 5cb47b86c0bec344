"""What earlier versions wrote must open in this one, and mean the same."""

import json
import sqlite3
from contextlib import closing

import pytest

from curation.model.accounts import Browser
from curation.store.jobs import jobs_with
from curation.workspace.access import bearer_of, holder_of, sign_in
from curation.workspace.golden import release
from tests.backups.workspaces import STORED, opened, unpacked
from tests.golden.steps import jsonl
from tests.stored.make import PASSWORD, chat, outputs, read


def revisions_with(name):
    return sorted(each.parent.name for each in STORED.glob(f"*/{name}"))


def as_far_as(now, then):
    """What is printed now, without the fields that have been added since then."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_far_as(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_far_as, now, then))
    return pytest.approx(now) if isinstance(now, float) else now


def corrected(then):
    """These revisions left out a tie, and two items that the imported labels passed over.

    Intervals and advice change for that. Every value, table and standing stays as it was.
    """
    if then["command"] == "rate --queue week":
        for key, rate in then["printed"][0]["questions"].items():
            tied = {"low": 0.244932243408, "high": 0.912984913712}
            rate["pass_rate"] |= tied if key == "policy" else {"low": 0.580753085433}
            rate |= {"worth": 6 if key == "policy" else 5, "undecided": 2}
    if then["command"] == "agreement --queue week":
        at_worst = (
            "People left 2 conversations tied, in doubt or unanswered. With each counted as a "
            "miss, that is 82% (43 to 98%) of the passes and 46% (5 to 92%) of the fails. About"
        )
        for judge in then["printed"][0]["questions"]["policy"]["judges"]:
            why = judge["why"].replace("1 more conversation ", "35 more conversations ")
            judge |= {"why": why.replace("About", at_worst), "more_passes": 35}
    return then


def check_whole(revision, folder, goldsift, tmp_path):
    for line in (STORED / revision / "readings.jsonl").read_text().splitlines():
        then = corrected(json.loads(line)) if revision <= "0003" else json.loads(line)
        assert as_far_as(read(then["command"]), then["printed"]) == then["printed"], then["command"]
    assert goldsift("doctor").code == 0
    assert goldsift("rubric", "show", "compare").code == 0
    with opened(folder) as context:
        assert bearer_of(context, (STORED / revision / "token.txt").read_text().strip())
        if revision != "0001":
            session = sign_in(context, "sim-ana", PASSWORD, Browser(address="127.0.0.1")).secret
            assert holder_of(context, session).role == "admin"
        if revision >= "0009":
            with context.database.reading() as tx:
                assert [job.state for job in jobs_with(tx)] == ["done"]
            # Its grader is gone, so the proof rests on the answers that were kept.
            assert release(context, "fares").unchanged
    # The key still knows the old conversations, and the one that was erased.
    log = jsonl(tmp_path / "log.jsonl", *map(chat, range(16)))
    counts = goldsift("import", log, "--json").json
    assert (counts["added"], counts["duplicate"], counts["rejected"]) == (2, 13, 1)
    assert goldsift("queue", "top-up", "week", log, "--size=16").code == 0
    assert goldsift("golden", "approve", "p3").code == 0
    assert goldsift("golden", "release", "refunds", "--json").json["version"] == 3


@pytest.mark.parametrize("revision", revisions_with("workspace.zip"))
def test_a_stored_workspace_opens_whole(revision, folder, goldsift, tmp_path, monkeypatch):
    monkeypatch.delenv("GOLDSIFT_DATABASE_URL", raising=False)
    check_whole(revision, unpacked(folder, revision), goldsift, tmp_path)


def text_and_marks(folder):
    queries = (
        "SELECT id, transcript, metadata FROM conversations ORDER BY id",
        "SELECT id, conversation_id, placeholder, places, outcome FROM marks ORDER BY id",
    )
    with closing(sqlite3.connect(folder / "goldsift.db")) as database:
        return [database.execute(query).fetchall() for query in queries]


def test_text_stored_by_the_english_redactor_is_offered_another_redaction(
    folder, goldsift, monkeypatch
):
    monkeypatch.delenv("GOLDSIFT_DATABASE_URL", raising=False)
    before = text_and_marks(unpacked(folder, "0003"))
    first = goldsift("redaction", "status")
    assert text_and_marks(folder) == before
    assert "run `goldsift redaction again`" in first.err
    assert "`goldsift redaction again` applies" in first.out

    def under_earlier_settings():
        uses = goldsift("redaction", "status", "--json").json["settings"]
        return sum(use["conversations"] for use in uses if not use["current"])

    assert under_earlier_settings() > 1
    # One conversation has a mark that waits for a decision.
    assert "Left as before: 1," in goldsift("redaction", "again").out
    assert under_earlier_settings() == 1


@pytest.mark.databases
@pytest.mark.parametrize("revision", revisions_with("backup.zip"))
def test_a_stored_backup_is_restored_whole(revision, folder, goldsift, tmp_path):
    result = goldsift("restore", STORED / revision / "backup.zip")
    assert (result.code, "erased, revoked or disabled" in result.err) == (0, True)
    assert "No record of later erasures was found" in result.err
    check_whole(revision, folder, goldsift, tmp_path)


@pytest.mark.parametrize("revision", revisions_with("release"))
def test_a_stored_release_verifies_and_gates(revision, goldsift, tmp_path):
    release = STORED / revision / "release"
    assert goldsift("golden", "verify", release).code == 0
    for decision, expected in [("deny", ("pass", 1, 0, 1)), ("approve", ("regression", 0, 1, 1))]:
        file = jsonl(tmp_path / "outputs.jsonl", *outputs(decision))
        found = goldsift("gate", release, "--outputs", file, "--allow-erased", "--json").json
        assert tuple(map(found.get, ("outcome", "passed", "failed", "quarantined"))) == expected
