"""One word goes through every path that copies text, is removed each way, and is sought in all."""

import json
import zipfile
from contextlib import nullcontext

import pyarrow.parquet as pq
import pytest

from curation.model.redaction_settings import RedactionSettings
from curation.workspace.conversations import import_logs
from curation.workspace.golden import VariantPlan, comment, draft_variants, reject
from curation.workspace.privacy import confirm_mark, mark_personal
from curation.workspace.redaction import save_redaction_settings
from tests.backups.workspaces import opened
from tests.builders import acting, label
from tests.golden.steps import agreed, approved, case, jsonl, lines_in, proposed, released
from tests.postgres import files_of, fresh_database
from tests.privacy.quoting import (
    LOG,
    OLD,
    SUBJECT,
    TARGET,
    WORD,
    drafted,
    judged,
    proposed_case,
    reviewed,
    tables_holding,
)
from tests.sampling.chat_logs import logs, write

pytestmark = pytest.mark.databases

CALL = {"id": "1", "function": {"name": "find", "arguments": json.dumps({"item": WORD})}}
COPY = "run-1-kept"


def turn(name, *more, **fields):
    """Of the first conversation's thread. It repeats its messages, and names no end user."""
    said = [*LOG[0]["messages"], *more]
    return {"id": name, "session_id": TARGET, "timestamp": OLD, "messages": said} | fields


NEXT_TURN = turn(
    "next",
    {"role": "user", "content": "Look again."},
    {"role": "assistant", "content": "", "reasoning": f"A {WORD}?", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": json.dumps({WORD.upper(): 1})},
    {"role": "assistant", "content": "It is gone."},
    model=f"{WORD}-1",
    documents=[{"id": "d", "title": WORD.title(), "text": f"One {WORD}."}],
)
GROWN = turn(TARGET, {"role": "user", "content": "And?"}, {"role": "assistant", "content": "No."})


def planted(context, goldsift, server, tmp_path, with_cases):
    """Returns the commands that would bring it back from files that were written meanwhile."""
    reviewed(context)
    import_logs(context, logs([NEXT_TURN]))
    judged(context, server)
    again = [("import", write(tmp_path, [*LOG, NEXT_TURN, GROWN]))]
    (tmp_path / "export.jsonl").write_text(goldsift("logs", "export").out, "utf-8")
    if not with_cases:
        proposed(context, case("other"), reason=f"Unlike the {WORD}.")
        return []
    judge = {"type": "judge", "judge": "j"}
    both = (drafted(context, "kept"), case("other"), case("judged", checks=[judge]))
    proposal = proposed(context, *both, reason=f"Refunds went wrong, as with the {WORD}.")
    comment(context, proposal.id, f"The {WORD} is typical.")
    agreed(context, proposal)
    variants = draft_variants(context, "refunds", VariantPlan(["small-talk"]), ["kept"]).cases
    approved(context, *variants)
    reject(context, proposed(context, drafted(context, "refused")).id, f"No {WORD}.")
    proposed_case(context)
    release, report = released(context), tmp_path / "report.json"
    outputs = jsonl(tmp_path / "outputs.jsonl", {"id": "kept", "output": f"Have a {WORD}."})
    goldsift("gate", release, "--outputs", outputs, "--quote", "--report", report)
    assert goldsift("runs", "add", report).code == goldsift("runs", "review", 1).code == 0
    label(context, "ann", COPY, "run-1-failures", note=f"The {WORD} once more.")
    assert tables_holding(context) >= {"run_cases", "proposal_comments", "proposal_decisions"}
    return [*again, ("import", tmp_path / "export.jsonl"), ("runs", "add", report)]


def places_holding(folder):
    """Every byte of every file, with the catalog and archives unpacked as well."""
    found = set()
    for file in files_of(folder):
        content = file.read_bytes()
        if file.suffix == ".parquet":
            content += str(pq.read_table(file).to_pylist()).encode()
        if file.suffix == ".zip":
            with zipfile.ZipFile(file) as packed:
                content += b"".join(map(packed.read, packed.namelist()))
        if WORD.encode() in content.lower():
            found.add(file.name.split("-")[0])
    return found


def erasing(*options):
    return lambda context, goldsift: goldsift("erase", *options, "--yes")


def marking(where, *options):
    def remove(context, goldsift):
        mark = mark_personal(context, where, WORD)
        return goldsift("marks", "confirm", mark, "--approved-cases", "erase", *options)

    return remove


def by_curator_then_admin(context, goldsift):
    mark = mark_personal(context, TARGET, WORD)
    assert confirm_mark(acting(context, "cy", role="curator"), mark).waits_for_admin
    return goldsift("marks", "confirm", mark, "--approved-cases", "erase")


def by_stricter_settings(context, goldsift):
    stricter = RedactionSettings(patterns={"FRUIT": r"(?i)kum\w+"})
    save_redaction_settings(context, stricter, replacing=context.settings.redaction)
    return goldsift("redaction", "again")


WAYS = {
    "conversation": erasing("--conversation", TARGET),
    "end user": erasing("--subject", SUBJECT.upper()),
    "age": erasing("--older-than", 90, "--answers-too", "--cases-too"),
    "mark": marking(TARGET),
    "mark on the copy": marking(COPY),
    "mark on the next turn, everywhere": marking("next", "--everywhere"),
    "curator, then admin": by_curator_then_admin,
    "stricter settings": by_stricter_settings,
}


@pytest.mark.parametrize("way", WAYS)
def test_a_removed_word_is_in_no_file_and_nothing_brings_it_back(
    context, goldsift, server, tmp_path, monkeypatch, request, database_url, way
):
    monkeypatch.setattr("curation.cli.common.invocation.Invocation.open", lambda self: context)
    with_cases = way != "stricter settings"  # It rewrites no case, and names those that quote it.
    again = planted(context, goldsift, server, tmp_path, with_cases)
    backup = tmp_path / "elsewhere" / "before.zip"
    assert goldsift("backup", backup).code == 0
    before = places_holding(context.folder)
    assert before > {"traffic", *["cases.jsonl", "manifest.json"] * with_cases}

    removed = WAYS[way](context, goldsift)

    assert (removed.code, places_holding(context.folder)) == (0, set()), removed.err
    if way == "age":  # It refuses the very records that it erased, and a longer one is new.
        again[0] = ("import", write(tmp_path, [*LOG, NEXT_TURN]))
    for command in again:
        assert goldsift(*command).code == 0
    if with_cases:
        # A judge whose example was erased cannot be pinned again.
        unpinned = [] if "mark" in way else [case("judged")]
        assert {"other", "judged"} == lines_in(released(context, *unpinned)).keys()
    assert places_holding(context.folder) == set()
    assert places_holding(backup.parent) == {"before.zip"}

    restored = tmp_path / "restored"
    postgres = request.getfixturevalue("postgres") if database_url else None
    with fresh_database(postgres) if postgres else nullcontext("") as url:
        monkeypatch.setenv("GOLDSIFT_DATABASE_URL", url)
        assert goldsift("restore", backup, "--workspace", restored).code == 0
        assert places_holding(restored) == set()
        with opened(restored) as context:
            for command in again:
                assert goldsift(*command).code == 0
            assert tables_holding(context, "It is fine.") == {"labels"}
            assert places_holding(restored) == set()
        for release in restored.glob("releases/*/v*"):
            assert goldsift("golden", "verify", release).code == 0
