import pytest

from curation.errors import NotAllowed
from curation.gate.comparison import with_baseline
from curation.gate.reports.wording import change_title
from curation.golden.case import SetRules
from curation.store.conversations.records import provenance_of
from curation.store.privacy.run_erasure import rewrite_runs
from curation.workspace.conversations import export_logs
from curation.workspace.gate_runs import ComparedRuns, list_runs, run_report
from tests.builders import acting, conversation, make_queue, store
from tests.gate.scenes import case, gated, jsonl, lines, unsealed
from tests.golden.steps import bytes_in, released

LEAK = {"id": "c0", "output": {"decision": "zebrafish", "reply": "Ask ann.okonkwo@example.com."}}


@pytest.fixture
def report(context, goldsift, tmp_path):
    """Makes a report on two cases, of which c0 comes from the conversation `origin`."""
    store(context, [conversation("origin")], split="dev")
    source = {"kind": "conversation", "conversation": "origin"}
    folder = released(context, case("c0", source=source, input="About my quokka."), case("c1"))

    def make(outputs, *options):
        file = tmp_path / f"report-{len(list(tmp_path.glob('report-*')))}.json"
        given = jsonl(tmp_path / "outputs.jsonl", outputs)
        goldsift("gate", folder, "--outputs", given, "--report", file, *options)
        return file

    return make


def test_reports_load_once_with_their_commit_and_tags_and_compare(report, goldsift):
    first = report(lines("P P"), "--commit", "abc", "--run-tag", "prompt=v7")
    second = report(lines("P F"), "--commit", "abc", "--run-tag", "prompt=v8")
    added = goldsift("runs", "add", first, second, first, "--json").json["runs"]
    assert [(each["run"], each["added"]) for each in added] == [(1, True), (2, True), (1, False)]
    listed = goldsift("runs", "list", "--json").json["runs"]
    assert [(each["commit"], each["run_tags"]["prompt"]) for each in listed] == [
        ("abc", "v7"),
        ("abc", "v8"),
    ]
    compared = goldsift("runs", "compare", 1, 2).out
    assert compared.startswith("Newly failing: c1 (passed, then failed)")
    assert "tag prompt from v7 to v8" in compared
    assert "Regression: refunds v1" in goldsift("runs", "show", 2).out
    assert "prompt=v8" in goldsift("runs", "list").out


def test_a_comparison_counts_the_results_that_were_erased(report, goldsift):
    goldsift("runs", "add", report(lines("F P")), report(lines("P P")))
    goldsift("erase", "--conversation", "origin", "--yes")
    assert "2 results that erasure has since removed" in goldsift("runs", "compare", 1, 2).out
    assert goldsift("runs", "compare", 1, 2, "--json").json["erased_results"] == 2


def test_a_comparison_lists_every_case_that_did_not_pass_in_both():
    earlier = gated("F F P P")
    aside = case("c0", status="quarantined", quarantine_reason="Unclear.")
    later = gated("- - P", unsealed([aside, case("c2")]))
    found = ComparedRuns(earlier, with_baseline(earlier, later)).differing()
    assert [(each.id, change_title(each.after)) for each in found] == [
        ("c0", "Quarantined"),
        ("c1", "Not in this run"),
        ("c3", "Not in this run"),
    ]


def test_a_report_of_another_workspace_is_refused_with_the_rest(report, goldsift, context):
    own, other = report(lines("P P")), report(lines("P P"))
    other.write_text(other.read_text().replace('"release_digest": "', '"release_digest": "0'))
    result = goldsift("runs", "add", own, other)
    assert (result.code, "did not make" in result.err, list_runs(context)) == (2, True, [])


def test_a_reviewer_may_not_see_runs(context):
    with pytest.raises(NotAllowed):
        list_runs(acting(context, "ann", role="reviewer"))


def test_failures_go_to_review_redacted_and_in_their_origins_split(report, goldsift, context):
    goldsift("runs", "add", report([LEAK, *lines("- P")], "--quote"))
    assert goldsift("runs", "review", 1, "--json").json == {"queue": "run-1-failures", "items": 1}
    [made] = export_logs(context, "run-1-failures")
    assert [each.content for each in made.messages] == [
        "About my quokka.",
        '{"decision": "zebrafish", "reply": "Ask <EMAIL_1>."}',
    ]
    with context.database.reading() as tx:
        assert provenance_of(tx, [made.id])[made.id].split == "dev"
    assert b"okonkwo" not in bytes_in(context.folder)


def test_a_run_without_outputs_says_how_to_get_them_reviewed(report, goldsift):
    goldsift("runs", "add", report([LEAK]))
    result = goldsift("runs", "review", 1)
    assert (result.code, "--quote" in result.err) == (2, True)


def test_the_workspaces_own_settings_redact_a_report_again(report, goldsift, context):
    file = report([LEAK], "--quote")
    (context.folder / "goldsift.toml").write_text('[redaction]\nalways_remove = ["zebrafish"]')
    goldsift("runs", "add", file)
    assert "zebrafish" not in run_report(context, 1).model_dump_json()


def test_erasure_reaches_runs_and_their_queues_and_no_report_undoes_it(report, goldsift, context):
    first, second = (report([LEAK, *lines("- P")], "--quote") for _ in range(2))
    goldsift("runs", "add", first)
    goldsift("runs", "review", 1)
    assert b"zebrafish" in bytes_in(context.folder)
    assert goldsift("erase", "--conversation", "origin", "--yes").code == 0
    assert goldsift("runs", "add", second).code == 0
    assert [[each.id for each in run_report(context, n).cases] for n in (1, 2)] == [["c1"], ["c1"]]
    assert [word for word in (b"zebrafish", b"quokka") if word in bytes_in(context.folder)] == []


def test_a_marked_value_can_be_taken_out_of_stored_runs(report, goldsift, context):
    goldsift("runs", "add", report([LEAK], "--quote"))
    with context.database.writing() as tx:
        rewrite_runs(tx, lambda text: text.replace("zebrafish", "<MARKED_1>"))
    [failed, _] = run_report(context, 1).cases
    assert failed.failures[0].got == 'decision is "<MARKED_1>"'
    assert "zebrafish" not in failed.model_dump_json()


def test_replay_sends_inputs_without_their_replies_under_the_shared_checks(
    context, goldsift, tmp_path
):
    (app := tmp_path / "app.py").write_text("def echo(given): return str(given['messages'])")
    make_queue(context, "traffic", 3)
    command = ["--queue", "traffic", "--function", f"{app}:echo", "--json"]
    refused = goldsift("replay", released(context, case("c9")), *command)
    assert (refused.code, "no shared checks" in refused.err) == (2, True)

    shared = [{"type": "not_contains", "value": value} for value in ("order c1", "ships tomorrow")]
    result = goldsift("replay", released(context, rules=SetRules(checks=shared)), *command)
    assert (result.code, result.json["passed"], result.json["queue"]) == (1, 2, "traffic")
    goldsift("runs", "review", result.json["run"])
    [made] = export_logs(context, "run-1-failures")
    assert [each.role for each in made.messages] == ["user", "assistant"]
    assert made.messages[0].content == "Where is order c1?"


def test_two_runs_go_to_review_side_by_side_and_are_erased_with_their_case(
    report, goldsift, context
):
    old = report(lines("F P"), "--quote", "--run-tag", "prompt=v7")
    new = report(lines("P E"), "--quote", "--run-tag", "prompt=v8")
    goldsift("runs", "add", old, new, report(lines("P P")))
    assert "left its outputs out" in goldsift("runs", "review", 3, "--against", 1).err
    assert "two different runs" in goldsift("runs", "review", 1, "--against", 1).err
    assert "Name a second run" in goldsift("runs", "review", 1, "--rubric", "compare").err
    made = goldsift("runs", "review", 2, "--against", 1, "--json").json
    left_out = {"without an output in both runs": 1}
    assert made == {"queue": "run-2-against-1", "items": 1, "left_out": left_out}
    (both,) = export_logs(context, made["queue"])
    new_reply, old_reply = (both.of_side(side).messages[-1].content for side in "ab")
    assert ("deny" in new_reply, "refund" in old_reply, len(both.messages)) == (True, True, 3)
    assert both.metadata["system_a"] == "run 2 (prompt=v8)"
    assert both.metadata["side_b"] == {"gate_run": 1, "gate_result": "failed"}
    shown = goldsift("queue", "show", made["queue"]).out
    assert "the 1 comparison of the cases that runs 2 and 1 both answered" in shown
    goldsift("erase", "--conversation", "origin", "--yes")
    assert list(export_logs(context)) == []


def test_erasing_a_comparison_of_two_runs_erases_both_quoted_outputs(report, goldsift, context):
    outputs = [{"id": "c1", "output": word} for word in ("zebrafish", "axolotl")]
    goldsift("runs", "add", *(report([*lines("P"), each], "--quote") for each in outputs))
    goldsift("runs", "review", 2, "--against", 1)
    assert goldsift("erase", "--conversation", "runs-2-1-c1", "--yes").code == 0
    assert [word for word in (b"zebrafish", b"axolotl") if word in bytes_in(context.folder)] == []
