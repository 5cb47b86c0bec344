import random

import pytest

from curation.errors import Conflict, NotAllowed, NotFound
from curation.model.privacy import ErasureRequest
from curation.model.search import Search
from curation.sampling.catalog.files import CatalogFiles
from curation.sampling.catalog.scan import Scan
from curation.workspace.conversations import (
    export_logs,
    import_logs,
    record_traffic,
    search_conversations,
)
from curation.workspace.golden import candidates_in
from curation.workspace.judges import RunOptions, draft_judge, run_judge
from curation.workspace.privacy import (
    dismiss_mark,
    erase,
    erasure_log,
    mark_personal,
    preview_erasure,
)
from curation.workspace.queues import create_practice_queue
from curation.workspace.review import open_item, resolving_status
from tests.builders import acting, conversation, hold_items, label, make_queue, store
from tests.golden.steps import lines_in
from tests.judging.model_server import Says
from tests.privacy.quoting import (
    LOG,
    NEW,
    OLD,
    SUBJECT,
    TARGET,
    WORD,
    all_rows,
    files_holding,
    judged,
    proposed_case,
    released_case,
    reviewed,
    tables_holding,
)
from tests.sampling.chat_logs import chat, draw, ids, logs, write

pytestmark = pytest.mark.databases

QUOTING = {"conversations", "labels", "resolutions", "items", "draws", "verdicts", "judge_replies"}
BY_AGE = ErasureRequest(older_than=90)


def exported(context):
    return [each.id for each in export_logs(context)]


@pytest.mark.parametrize(
    "whose",
    [
        ("--conversation", TARGET),
        ("--subject", f" {SUBJECT.lower()} "),
        ("--older-than", 90, "--answers-too", "--cases-too"),
    ],
)
def test_erased_text_is_in_no_file_and_its_log_cannot_bring_it_back(
    context, goldsift, server, tmp_path, monkeypatch, whose
):
    monkeypatch.setattr("curation.cli.common.invocation.Invocation.open", lambda self: context)
    reviewed(context)
    judged(context, server)
    release = released_case(context)
    proposed_case(context)
    mark_personal(context, TARGET, "refunded")
    assert tables_holding(context) > QUOTING | {"proposal_changes", "withheld_texts"}

    result = goldsift("erase", *whose, "--yes", "--json")

    counts = [result.json[name] for name in ("conversations", "labels", "cases", "catalog_rows")]
    assert (result.code, counts, result.json["judges"]) == (0, [1, 1, 1, 1], ["j"])
    assert files_holding(context.folder) == files_holding(context.folder, "ann.lee") == set()
    assert exported(context) == ["c0", "c1", "c2"]
    assert "It is fine." in str(all_rows(context)["labels"])
    assert goldsift("golden", "verify", release).code == 0
    assert lines_in(release)["kept"]["erased"]["by"] == "lead"
    again = goldsift("import", write(tmp_path, LOG), "--json").json
    assert (again["added"], again["rejected"], files_holding(context.folder)) == (0, 1, set())
    assert [(each.by, each.finished) for each in erasure_log(context)] == [("lead", True)]


def test_without_yes_or_a_terminal_it_only_shows_what_would_go(context, goldsift):
    reviewed(context)
    before = all_rows(context)
    plain, as_json = (goldsift("erase", "--subject", SUBJECT, *more) for more in ([], ["--json"]))
    assert (plain.code, as_json.code, all_rows(context)) == (2, 2, before)
    assert f"1 conversation: {TARGET}" in plain.out
    assert "backups" in plain.out
    assert (as_json.json["erased"], as_json.json["ids"]) == (False, [TARGET])
    assert SUBJECT not in plain.out + plain.err + as_json.out


@pytest.mark.parametrize(("answer", "code", "left"), [(True, 0, 2), (False, 2, 3)])
def test_at_a_terminal_it_asks(context, goldsift, monkeypatch, answer, code, left):
    make_queue(context)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: answer)
    assert (goldsift("erase", "--conversation", "c1").code, len(exported(context))) == (code, left)


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--conversation", "nobody@example.org"],
        ["--subject", "nobody@example.org"],
        ["--subject", " "],
        ["--older-than", 36_500],
        ["--older-than", -1],
        ["--older-than", 10**12],
        ["--conversation", "c0", "--older-than", 0],
    ],
)
def test_no_match_and_bad_usage_are_errors_that_change_nothing(context, goldsift, options):
    make_queue(context)
    before = all_rows(context)
    result = goldsift("erase", *options, "--yes")
    assert (result.code, "nobody" in result.err, all_rows(context)) == (2, False, before)


def test_only_an_admin_erases(context):
    with pytest.raises(NotAllowed):
        erase(acting(context, "cy", role="curator"), BY_AGE)


def test_a_personal_id_erases_its_digest_and_any_sibling_erases_the_others(context):
    import_logs(context, logs([chat("ann@example.org", "Hello?"), chat("c1"), chat("c2")]))
    import_logs(context, logs([chat("c1", "And another thing.")]))
    digest, _, _, sibling = exported(context)
    assert erase(context, ErasureRequest(conversation="ann@example.org")).ids == (digest,)
    assert erase(context, ErasureRequest(conversation=sibling)).ids == ("c1", sibling)
    assert (exported(context), files_holding(context.folder, "ann@")) == (["c2"], set())


def test_an_end_user_takes_no_one_else_along_and_look_alikes_are_named(context):
    import_logs(context, logs([chat("1", "Hi", user_id="u-1"), chat("2", "Hi", user_id="u-2")]))
    import_logs(context, logs([chat("1", "Something else.", user_id="u-3")]))
    report = erase(context, ErasureRequest(subject="u-1"))
    assert (report.ids, report.look_alikes, len(exported(context))) == (("1",), ("2",), 2)


def test_an_end_user_whom_only_the_catalog_knows_is_erased_from_it_and_never_drawn(context):
    log = [chat(f"c{n}", user_id=f"user-{n}") for n in range(6)]
    (taken,) = ids(draw(context, "q", logs(log), size=1))
    other = next(n for n in range(6) if f"c{n}" != taken)
    report = erase(context, ErasureRequest(subject=f"user-{other}"))
    assert (report.conversations, report.catalog_rows) == (0, 1)
    assert len(ids(draw(context, "all", logs(log)))) == 5


def test_age_keeps_the_statistics_and_approved_cases_and_nothing_else(context, goldsift, server):
    reviewed(context)
    judged(context, server)
    release = released_case(context)
    proposed_case(context)
    figures = [goldsift(name, "--queue", "q", "--json").json for name in ("agreement", "rate")]

    report = erase(context, BY_AGE)

    assert (report.labels, report.kept_labels, report.kept_verdicts, report.cases) == (0, 1, 1, 0)
    assert [goldsift(n, "--queue", "q", "--json").json for n in ("agreement", "rate")] == figures
    assert tables_holding(context) == {"proposal_changes", "items", "draws"}  # Case and stratum.
    assert WORD in str(lines_in(release)["kept"])
    with pytest.raises(NotFound, match="No conversation is that old"):
        erase(context, BY_AGE)
    assert erase(context, ErasureRequest(subject=SUBJECT)).case_ids == (("refunds", "kept"),)
    assert files_holding(context.folder) == set()


def test_nothing_hands_out_a_conversation_that_was_erased_for_its_age(context, goldsift, server):
    reviewed(context)
    draw(context, "unread")
    create_practice_queue(context, "practice", "q", 10)
    hold_items(acting(context, "bo"), "unread", 10)
    erase(context, BY_AGE)

    create_practice_queue(context, "later", "q", 10)
    draft_judge(context, "j", question="task", model="m", base_url=server.url)
    left = {"c0", "c1", "c2"}
    for queue in ("unread", "practice", "later"):
        assert {each.id for each in hold_items(acting(context, "bo"), queue, 10)} == left
    assert {each.id for each in search_conversations(context, Search()).conversations} == left
    assert {*ids(draw(context, "stored")), *ids(draw(context, "logged", logs(LOG)))} == left
    assert (set(exported(context)), run_judge(context, "j", "q").total) == (left, 3)
    assert (candidates_in(context, "q"), hold_items(context, "flagged")) == ([], [])
    assert resolving_status(context, "q").items == ()
    with pytest.raises(NotFound, match="erased for its age"):
        open_item(acting(context, "ann"), "q", TARGET)
    for command in (["failures", "--queue", "q"], ["queue", "show", "flagged"], ["traffic"]):
        assert goldsift(*command).code == 0


def test_earlier_exports_bring_nothing_back_after_erasure_by_age(
    context, goldsift, server, tmp_path
):
    reviewed(context)
    judged(context, server)
    tables = {"logs": [], "labels": ["--queue", "q"], "verdicts": []}
    for name, options in tables.items():
        file = tmp_path / f"{name}.{'jsonl' if name == 'logs' else 'csv'}"
        file.write_text(goldsift(name, "export", *options).out.replace("like the kum", "like a "))
    erase(context, BY_AGE)
    assert goldsift("import", tmp_path / "logs.jsonl", "--json").json["added"] == 0
    assert goldsift("labels", "import", tmp_path / "labels.csv", "--queue", "q").code == 0
    assert goldsift("verdicts", "import", tmp_path / "verdicts.csv", "--json").json["rejected"] == 1
    assert tables_holding(context) == {"items", "draws"}


@pytest.mark.parametrize("name", ["c1", None, "ann@example.org"])
@pytest.mark.parametrize("source", ["", "shop"])
def test_age_refuses_the_same_record_but_not_its_canned_text_or_its_id(context, name, source):
    old, new = (logs([chat(name, "Hello?", timestamp=at)], source=source) for at in (OLD, NEW))
    import_logs(context, old)
    erase(context, BY_AGE)
    assert all_rows(context)["conversations"] == []
    assert (import_logs(context, old).rejected, import_logs(context, new).added) == (1, 1)


def test_a_conversation_with_no_time_is_as_old_as_its_import(context, clock):
    make_queue(context, conversations=1)
    clock.advance(days=91)
    store(context, [conversation("later")])
    assert erase(context, BY_AGE).ids == ("c0",)


def test_it_takes_no_more_than_the_preview_showed(context):
    store(context, [conversation("a", timestamp=OLD)])
    shown = preview_erasure(context, BY_AGE)
    store(context, [conversation("b", timestamp=OLD)])
    with pytest.raises(Conflict, match="than was shown"):
        erase(context, BY_AGE, shown=shown)
    assert exported(context) == ["a", "b"]


def test_dismissing_a_mark_restores_no_reason_that_quoted_an_erased_example(context, server):
    reviewed(context)
    judged(context, server)
    mark = mark_personal(context, "c0", "It")
    erase(context, ErasureRequest(conversation=TARGET))
    dismiss_mark(context, mark)
    assert files_holding(context.folder) == set()


def test_an_example_erased_during_a_run_is_neither_sent_again_nor_quoted(context, server):
    reviewed(context)
    judged(context, server)
    make_queue(context, "more", [conversation(f"m{n}") for n in range(4)])
    server.bodies.clear()

    def erase_and_quote(body):
        erase(context, ErasureRequest(conversation=TARGET))
        return Says(f'{{"reason": "Like the {WORD}.", "answer": "yes"}}')

    server.otherwise = erase_and_quote
    with pytest.raises(NotFound, match="If it was erased"):
        run_judge(context, "j", "more", RunOptions(concurrency=1))
    assert (len(server.bodies), files_holding(context.folder)) == (1, set())


@pytest.mark.parametrize(
    "read", [import_logs, record_traffic, lambda context, these: draw(context, "q", these)]
)
def test_an_erasure_while_logs_are_read_keeps_the_end_user_out_of_the_catalog(
    context, monkeypatch, read
):
    import_logs(context, logs([chat("first", user_id="u1")]))
    first_pass = Scan.first_pass

    def erase_meanwhile(*arguments):
        erase(context, ErasureRequest(subject="u1"))
        return first_pass(*arguments)

    monkeypatch.setattr(Scan, "first_pass", erase_meanwhile)
    later = logs([chat("second", user_id="u1"), chat("anothers", user_id="u2")])
    read(context, later)
    assert CatalogFiles(context.folder).traffic().num_rows == 1
    assert "second" not in exported(context)


def test_an_interrupted_erasure_is_finished_later(context, goldsift, monkeypatch):
    make_queue(context, conversations=[conversation("c0", WORD)])
    label(context, "ann", "c0")
    with monkeypatch.context() as patched:
        patched.setattr(type(context.database), "purge_deleted", lambda self: False)
        assert goldsift("erase", "--conversation", "c0", "--yes").code == 3
    assert files_holding(context.folder)
    assert "--finish" in goldsift("erasures").err
    assert goldsift("erasures", "--finish", "--json").json["erasures"][0]["finished"]
    assert files_holding(context.folder) == set()


@pytest.mark.databases("sqlite")
def test_no_stale_copy_stays_in_pages_that_the_database_rebalanced(context, clock):
    """Zeroing deleted rows is not enough: a row that moved leaves its bytes in the old page."""
    chance = random.Random(1)
    days = [chance.randrange(1, 29) for _ in range(1500)]
    store(
        context,
        [
            conversation(f"c{n}", f"day{day:02}x " * chance.randint(1, 30), timestamp=time)
            for n, day in enumerate(days)
            for time in [f"2026-02-{day:02}T00:00:00Z"]
        ],
    )
    for age in range(27, 4, -2):
        erase(context, ErasureRequest(older_than=age))
        gone = (f"day{day:02}x" for day in range(1, 31 - age))
        assert [word for word in gone if files_holding(context.folder, word)] == []
