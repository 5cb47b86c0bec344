import json

import pytest

from curation.errors import BadInput, Conflict
from curation.gate.outputs import read_outputs
from curation.gate.reports.wording import case_lines
from curation.gate.runner import RunPlan, run_gate
from curation.gate.targets.model_user import END, ModelUser, read_user_model
from curation.golden.cases.agent_choices import parse_call
from curation.golden.cases.pii_scan import PersonalDataFound
from curation.golden.exporters.export import TOOLS, export_release
from curation.golden.releases.loader import load_release
from curation.logs.files.locations import input_file
from curation.workspace.golden import draft_cases, try_cases
from tests.agents.runs import (
    CANCEL,
    FIND,
    RUN,
    SEND,
    THINK,
    WHOLE,
    calling,
    drafted,
    played,
    result,
    said,
    scripted,
)
from tests.builders import label
from tests.exports.test_promptfoo_replies import verdicts
from tests.gate.scenes import NOW, jsonl, unsealed
from tests.golden.steps import bytes_in, erase_golden, proposed, released
from tests.judging.model_server import Says, model_server

ASKS, DONE = said("assistant", "Your name, please?"), said("assistant", "I cancelled the booking.")
LESS = calling("send_voucher", user="<USERNAME_1>", amount=150)
RIGHT = [parse_call('cancel_booking {"id": "Z7"}')]


def test_a_whole_run_passes_in_any_order_and_fails_where_it_leaves_the_path(logged):
    case = drafted(logged, **WHOLE)
    assert (case.source.conversation, case.input["messages"]) == ("run", RUN[:2])
    assert case.recording.user == ("I am <USERNAME_1>.",)
    assert played(case, scripted(ASKS, SEND, FIND, RUN[6], CANCEL, DONE)).status == "passed"
    assert list(case_lines(played(case, scripted(ASKS, FIND, RUN[6], LESS, DONE))))[3:] == [
        "  got:      call 3 is to send_voucher, but amount is another number (left out)",
        "  path:     find_booking → cancel_booking (failed) → "
        "send_voucher (no recording, left the path here)",
    ]
    [missed] = played(case, scripted(ASKS, CANCEL, DONE)).failures
    assert missed.got.startswith("it ended without a successful send_voucher")
    assert played(case, scripted(ASKS, CANCEL, SEND, SEND, DONE)).status == "failed"


def test_the_agent_is_given_the_recorded_turns_and_results(logged):
    steps, seen = scripted(ASKS, FIND, CANCEL, SEND, DONE), []
    played(drafted(logged, **WHOLE), lambda given: seen.append(given) or steps(given))
    last = [(each["role"], each["content"]) for each in seen[-1]["messages"]]
    assert last[3:6] == [
        ("user", RUN[3]["content"]),
        ("assistant", ""),
        ("tool", RUN[5]["content"]),
    ]


@pytest.mark.parametrize(
    ("item", "choices"),
    [
        ("run", WHOLE),
        ("refusal", WHOLE),
        ("bad", WHOLE | {"right_calls": ()}),
        ("bad", WHOLE | {"right_calls": RIGHT}),
        ("bad", {}),
        ("bad", {"wrong_arguments": ()}),
    ],
)
def test_no_drafted_case_passes_an_agent_that_does_no_work(logged, item, choices):
    case = drafted(logged, item, **choices)
    banana = said("assistant", "Banana.")
    for agent in (scripted(banana), scripted(THINK), scripted(FIND, banana), scripted(FIND)):
        assert played(case, agent).status != "passed"
    assert try_cases(logged, "refunds", [case])[0].weaknesses == []


def test_a_lookup_does_not_excuse_nonsense_in_a_case_about_a_reply(logged):
    case = draft_cases(logged, ["bad"], "q", message=12)[0].case
    assert played(case, scripted(FIND, said("assistant", "Banana."))).status == "failed"
    assert played(case, scripted(THINK)).status == "failed"
    assert played(case, scripted(FIND, said("assistant", "I cancelled it."))).status == "passed"


def test_a_run_that_changes_nothing_must_look_things_up(logged):
    case, refuses = drafted(logged, "refusal", **WHOLE), "I may not cancel this booking."
    assert played(case, scripted(ASKS, FIND, refuses)).status == "passed"
    assert played(case, scripted(ASKS, refuses)).failures[0].got.endswith("expected lookups")
    acting = played(case, scripted("Hm?", FIND, CANCEL))
    assert (acting.status, acting.partly_checked) == ("failed", False)


def test_a_call_without_a_recording_is_never_a_pass(logged):
    other = calling("find_booking", user="kim_4")
    ran = played(drafted(logged, **WHOLE), scripted(ASKS, other, CANCEL, SEND, DONE))
    assert (ran.status, ran.why) == ("errored", "call 1, to find_booking, has no recording")


def test_an_agent_may_run_its_tools_itself(logged):
    case = drafted(logged, **WHOLE)
    listed = {"output": "Done.", "tool_calls": [*CANCEL["tool_calls"], *SEND["tool_calls"]]}
    assert played(case, scripted(ASKS, listed)).status == "passed"
    assert played(case, scripted(ASKS, {"messages": RUN[4:13]})).status == "passed"
    refused = [CANCEL, result("done"), SEND, result("Error: no"), DONE]
    assert played(case, scripted(ASKS, refused)).status == "failed"


def test_finished_runs_are_outputs_and_may_be_unredacted(logged, tmp_path):
    cases = [drafted(logged, **WHOLE), drafted(logged, "bad", wrong_arguments=())]
    raw = json.loads(json.dumps(RUN).replace("<USERNAME_1>", "mia_3"))
    two_users = [*raw[:10], calling("send_voucher", user="kim_4", amount=200), *raw[11:]]
    runs = [(0, raw), (0, two_users), (1, [*raw[:10], DONE]), (1, raw)]
    statuses = []
    for place, run in runs:
        file = jsonl(tmp_path / "runs.jsonl", [{"id": cases[place].id, "messages": run}])
        report = run_gate(unsealed(cases), read_outputs(input_file(file)), RunPlan(), at=NOW)
        assert "kim_4" not in report.model_dump_json()
        statuses.append(report.cases[place].status)
    assert statuses == ["passed", "failed", "passed", "failed"]


def test_a_failed_run_needs_its_actions_corrected(logged):
    with pytest.raises(BadInput, match="need correcting"):
        drafted(logged, "bad", **WHOLE)
    with pytest.raises(BadInput, match="would not catch"):
        drafted(logged, "bad", **WHOLE, right_calls=[*RIGHT, parse_call("send_voucher")])
    case = drafted(logged, "bad", **WHOLE, right_calls=[parse_call('send_voucher {"amount": 150}')])
    assert played(case, scripted(ASKS, LESS, DONE)).status == "passed"
    assert played(case, scripted(ASKS, SEND, DONE)).status == "failed"


def test_a_run_that_fails_review_later_is_no_longer_expected(logged):
    case = drafted(logged, **WHOLE)
    label(logged, "ann", "run", answers={"policy": "no"}, first_failure={"message": 10})
    with pytest.raises(Conflict, match="failed review"):
        proposed(logged, case)


@pytest.mark.parametrize(
    ("choices", "statuses"),
    [
        ({"wrong_arguments": ["amount"]}, "failed passed passed"),
        ({"wrong_arguments": ["user"]}, "failed failed passed"),
        ({"wrong_arguments": ()}, "failed failed passed"),
        ({"right_calls": [parse_call('send_voucher {"amount": 150}')]}, "failed passed failed"),
    ],
)
def test_a_step_goes_through_lookups_to_what_the_curator_called_wrong(logged, choices, statuses):
    case = drafted(logged, "bad", **choices)
    assert [played(case, scripted(FIND, last)).status for last in (SEND, LESS, DONE)] == (
        statuses.split()
    )


def test_a_model_plays_the_user_and_sees_no_personal_data(logged, tmp_path):
    with model_server() as server:
        file = tmp_path / "user.toml"
        file.write_text(f'provider = "openai"\nmodel = "m"\nbase_url = "{server.url}"')
        user = ModelUser(read_user_model(file), lambda: logged.redactor)
        server.script = [Says("Yes."), Says("It is <USERNAME_1>."), Says(END), Says("")]
        steps = ("Are you kim@example.org?", ASKS, CANCEL, SEND, DONE)
        assert played(drafted(logged, **WHOLE), scripted(*steps), user).status == "passed"
        assert "gave no turn" in played(drafted(logged, **WHOLE), scripted(*steps), user).why
        user.close()
    assert "I am <USERNAME_1>." in str(server.bodies[0])
    assert "kim@" not in str(server.bodies)


def test_a_recording_is_scanned_exported_and_erased(logged):
    case = drafted(logged, **WHOLE)
    leaking = {"calls": [{"name": "find", "result": "Write to kim.lee@example.org"}]}
    with pytest.raises(PersonalDataFound, match="recorded call 1"):
        proposed(logged, case.changed(recording=leaking))
    folder = released(logged, case)
    for name, tool in TOOLS.items():
        export = export_release(load_release(folder), name, next(iter(tool.formats)))
        assert b"no such booking" in export.content
        assert export.report.not_played == (case.id,)
    erase_golden(logged, ["run"])
    assert b"no such booking" not in bytes_in(folder)


def test_exported_scripts_agree_with_the_gate(logged):
    checks = [
        c.as_json() for item in ("run", "refusal") for c in drafted(logged, item, **WHOLE).checks
    ]
    assert verdicts(checks, {"output": RUN[4:13]}) == [True, False, True]
    assert verdicts(checks, {"output": [FIND, result("{}"), DONE]}) == [False, True, True]
    assert (
        verdicts(checks, {"output": [THINK, result(""), said("assistant", "Banana.")]})
        == [False] * 3
    )


def test_the_command_takes_the_choices(logged, goldsift):
    def checks(*options):
        done = goldsift("golden", "propose", "s", "--item", "bad", "--dry-run", "--json", *options)
        return done.json["cases"][0]["checks"]

    assert checks("--wrong-tool")[0] == {"type": "tool_not_called", "name": "send_voucher"}
    assert checks("--wrong-argument", "amount")[0]["arguments"] == {"amount": 200}
    whole = ("--whole-run", "--action-tool", "cancel_*", "--action-tool", "send_*")
    assert checks(*whole, "--no-actions")[0]["value"] == []
    [right] = checks(*whole, "--right-call", 'cancel_booking {"id": "Z7"}')[0]["value"]
    assert right == {"name": "cancel_booking", "arguments": {"id": "Z7"}}
