import json
from contextlib import closing

import pyarrow.parquet as pq
import pytest

from curation.errors import Conflict
from curation.logs.files.locations import input_file
from curation.model.people import Actor
from curation.model.privacy import ErasureRequest
from curation.model.sampling import ignore_rejection
from curation.sampling.catalog import scan as scanning
from curation.sampling.catalog.database import connect
from curation.sampling.catalog.identity import lot_of, output_hash, subject_hash
from curation.sampling.catalog.rows import ScanSettings
from curation.workspace import create_workspace
from curation.workspace.conversations import TrafficView, import_logs, traffic_so_far
from curation.workspace.privacy import erase
from tests.builders import make_queue
from tests.sampling.chat_logs import bytes_on_disk, chat, chats, draw, ids, logs, stored, write

pytestmark = pytest.mark.databases

EMAIL = "ann.lee@example.org"


def counts(result):
    return result.read, result.added, result.duplicate, result.rejected


def awkward():
    canned = chat(None, "Hello?", "Something went wrong.")
    personal = chat(EMAIL, "Hello?", "Sorry.")
    return [chat("a"), chat("a"), chat("a", reply="No."), canned, canned, personal, personal]


def test_importing_twice_adds_nothing_and_the_counts_add_up(context, goldsift, tmp_path):
    file = write(tmp_path, chats(3))
    file.write_bytes(file.read_bytes() + b'{"messages": [{"content": "my secret\n')
    first, second = (goldsift("import", file, "--json") for _ in range(2))
    assert first.json == {"read": 4, "added": 3, "duplicate": 0, "rejected": 1}
    assert second.json == {"read": 4, "added": 0, "duplicate": 3, "rejected": 1}
    assert "log.jsonl, line 4: it is not valid JSON" in first.err
    assert "secret" not in first.err


def test_repeats_keep_their_count_unless_an_ordinary_id_says_they_are_one(context):
    assert counts(import_logs(context, logs(awkward()))) == (7, 6, 1, 0)
    known = stored(context)
    (variant,) = (name for name in known if name.startswith("a~"))
    assert known[variant].thread_hash == known["a"].thread_hash
    assert sum(name.startswith("gs-") for name in known) == 4
    assert counts(import_logs(context, logs(awkward(), awkward()))) == (14, 0, 14, 0)


def test_a_draw_and_an_import_give_the_same_ids_splits_and_hashes(context, tmp_path):
    other = create_workspace(tmp_path / "other", Actor(name="lead"), url="")
    same_key = type(other)(other.folder, other.database, context.key, other.actor)
    import_logs(context, logs(awkward()))
    queue = draw(same_key, "q", logs(awkward()), size=100)
    assert stored(same_key) == stored(context)
    assert (queue.population, {item.probability for item in queue.items}) == (6, {1})
    assert draw(context, "stored", size=100).population == 6


def test_the_workspaces_own_export_adds_nothing(context, goldsift, tmp_path):
    import_logs(context, logs([*awkward(), chat("b", f"I am {EMAIL}")], source="shop"))
    (tmp_path / "export.jsonl").write_text(goldsift("logs", "export").out)
    for source in ("", "shop"):
        result = goldsift("import", tmp_path / "export.jsonl", "--source", source, "--json")
        assert result.json == {"read": 7, "added": 0, "duplicate": 7, "rejected": 0}
    assert traffic_so_far(context, TrafficView()).overall.conversations == 7


def test_sources_keep_ids_apart(context):
    for source in ("shop", "bank", ""):
        import_logs(context, logs([chat("1")], source=source))
    assert set(stored(context)) == {"shop:1", "bank:1", "1"}


def test_a_thread_has_one_split_and_two_thirds_are_test(context):
    records = [chat(f"c{n}", "Hi", session_id=f"s{n // 2}") for n in range(300)]
    import_logs(context, logs(records))
    known = stored(context)
    assert all(known[f"c{n}"].split == known[f"c{n + 1}"].split for n in range(0, 300, 2))
    assert 170 < sum(each.split == "test" for each in known.values()) < 230


def test_nothing_personal_or_guessable_reaches_the_disk(context):
    metadata = {"owner": EMAIL, "model": f"tuned for {EMAIL}"}
    record = chat(EMAIL, reply=f"Sent to {EMAIL}.", user_id=EMAIL, metadata=metadata)
    queue = draw(context, "q", logs([record]), by=("owner",))
    assert [name[:7] for name in queue.strata] == ["<EMAIL_"]
    (known,) = stored(context).values()
    assert known.subject_hash == subject_hash(context.key, EMAIL)
    assert known.output_hash == output_hash(context.key, f"Sent to {EMAIL}.")
    tables = [pq.read_table(file).to_pylist() for file in context.folder.glob("catalog/*")]
    assert len(tables) == 2
    for secret in ("ann.lee", str(lot_of(EMAIL))):
        assert secret.encode() not in bytes_on_disk(context) + json.dumps(tables).encode()


def test_duckdb_spills_nothing_and_fetches_nothing():
    names = ("temp_directory", "enable_external_access", "autoinstall_known_extensions")
    with closing(connect()) as database:
        assert not any(
            database.sql(f"select current_setting('{n}')").fetchall()[0][0] for n in names
        )


@pytest.mark.parametrize("command", [["import"], ["queue", "create", "q", "--size", "2"]])
def test_one_bad_file_stops_the_command_before_it_stores(context, goldsift, tmp_path, command):
    files = write(tmp_path, chats(3)), write(tmp_path, [{"traj": 1, "text": 2}], "other.jsonl")
    result = goldsift(*command, *files)
    assert result.code == 2
    assert "traj" in result.err
    assert "--map" in result.err
    assert not stored(context)
    assert not (context.folder / "catalog").exists()


def test_running_an_interrupted_import_again_finishes_it(context):
    def interrupt(stage, done, total):
        if stage == "Redacting" and done > 380:
            raise KeyboardInterrupt

    records = chats(400, asked="Hi")
    with pytest.raises(KeyboardInterrupt):
        import_logs(context, logs(records), progress=interrupt)
    kept = len(stored(context))
    assert 0 < kept < 400
    assert counts(import_logs(context, logs(records))) == (400, 400 - kept, kept, 0)


def test_a_file_may_grow_between_the_passes_but_not_change(context, tmp_path):
    def import_while(rewritten):
        def progress(stage, done, total):
            if stage == "Reading logs" and done:
                write(tmp_path, rewritten)

        file = input_file(write(tmp_path, chats(3)))
        return import_logs(context, scanning.Logs([file]), progress=progress)

    with pytest.raises(Conflict, match="changed while"):
        import_while(chats(3, prefix="d"))
    assert not stored(context)
    assert import_while(chats(5)).added == 3


def test_workers_note_what_one_process_notes(tmp_path, monkeypatch):
    def first_pass():
        scan = scanning.Scan(scanning.Logs(files))
        return scan.first_pass(ScanSettings(b"key"), ignore_rejection, lambda *_: None).to_pylist()

    files = [input_file(write(tmp_path, chats(5, name), f"{name}.jsonl")) for name in "ab"]
    alone = first_pass()
    monkeypatch.setattr(scanning, "_WORTH_SHARING", 0)
    assert first_pass() == alone
    assert len(alone) == 10


def test_what_was_erased_is_rejected_and_leaves_the_catalog(context):
    records = [chat("a", timestamp="2026-01-05T09:30:00Z"), chat("b", user_id="u1"), chat("c")]
    import_logs(context, logs(records))
    erase(context, ErasureRequest(conversation="a"))
    erase(context, ErasureRequest(subject="u1"))
    assert traffic_so_far(context, TrafficView()).overall.conversations == 1
    again = [*records, records[0] | {"id": "renamed"}, chat("new", user_id="u1")]
    assert counts(import_logs(context, logs(again))) == (5, 0, 1, 4)
    assert ids(draw(context, "raw", logs(again))) == ids(draw(context, "stored")) == ["c"]


def test_scores_and_labels_are_imported_only_on_request(context, goldsift, tmp_path):
    scores = [
        {"rater": "checker", "question": "tone", "answer": "no"},
        {"rater": "ann", "question": "tone", "answer": "yes", "by_person": True},
    ]
    make_queue(context, "other")
    file = write(tmp_path, [chat("a", scores=scores)])
    assert goldsift("import", file, "--labels", "nowhere").code == 2
    assert "a" not in stored(context)
    goldsift("queue", "create", "q", file, "--size", 1)
    result = goldsift("import", file, "--verdicts", "--labels", "q", "--json").json
    assert (result["verdicts"], result["labels"]) == (1, 1)


def test_preview_needs_no_workspace_and_tries_settings(goldsift, tmp_path):
    file = write(tmp_path, [chat(EMAIL, f"{EMAIL} wants Falcon M-12"), *chats(3)])
    tried = ["--always-remove", "falcon", "--pattern", r"MEMBER=M-\d+", "--limit", 2]
    first, second = map(json.loads, goldsift("preview", file, *tried).out.splitlines())
    assert (first["id"], second["id"]) == (None, "c0")
    assert first["messages"][0]["content"] == "<EMAIL_1> wants <REMOVED_1> <MEMBER_1>"
    assert EMAIL in goldsift("preview", file, "--kind-off", "email").out
    assert not (tmp_path / "workspace").exists()


def test_preview_uses_the_workspaces_settings(context, goldsift, tmp_path):
    (context.folder / "goldsift.toml").write_text('[redaction]\nalways_remove = ["tomorrow"]')
    assert "It ships <REMOVED_1>." in goldsift("preview", write(tmp_path, chats(1))).out
