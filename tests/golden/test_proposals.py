import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from curation.errors import BadInput, Conflict, GoldsiftError, NotAllowed
from curation.golden.case import SetRules
from curation.golden.cases.pii_scan import PersonalDataFound
from curation.workspace.golden import (
    ProposalRequest,
    approved_cases,
    decisions,
    list_proposals,
    propose_migration,
    propose_revert,
    propose_status,
    revise,
    show_proposal,
)
from tests.builders import acting
from tests.golden.steps import (
    LATE,
    agreed,
    approved,
    bytes_in,
    case,
    jsonl,
    lines_in,
    manifest_in,
    proposed,
    released,
)

pytestmark = pytest.mark.databases


def settle(context, text):
    (context.folder / "goldsift.toml").write_text(text)


def test_a_file_goes_from_one_person_through_another_to_a_release(context, goldsift, tmp_path):
    odd = LATE | {"id": "odd", "input": [None, 2**70, 1.5, "a\u2028b"], "tags": []}
    file = jsonl(tmp_path / "cases.jsonl", odd, LATE)
    made = goldsift(
        "golden", "propose", "s", "--file", file, "--reason", "r", "--as", "alice", "--json"
    )
    proposal = made.json["proposal"]
    assert goldsift("golden", "release", "s").code == 2
    assert goldsift("golden", "approve", proposal, "--as", " ALICE ").code == 2
    assert '+ expect: {"decision": "deny"}' in goldsift("golden", "show", proposal).out
    assert goldsift("golden", "approve", proposal, "--as", "bob").code == 0
    assert goldsift("golden", "approve", proposal, "--as", "carol").code == 2

    release = goldsift("golden", "release", "s", "--json").json
    assert (release["version"], goldsift("golden", "verify", release["path"]).code) == (1, 0)
    lines = lines_in(context.folder / release["path"])
    assert list(lines) == ["late-refund", "odd"]
    assert [{key: lines[each["id"]][key] for key in each} for each in (LATE, odd)] == [LATE, odd]


def test_a_stale_proposal_is_refused_whole_until_it_is_revised(context):
    approved(context, case())
    slow = proposed(context, case("new"), case(expect={"decision": "credit"}))
    approved(context, case(expect={"decision": "escalate"}))
    with pytest.raises(Conflict, match="stale: case late-refund"):
        agreed(context, slow)
    assert [each.id for each in approved_cases(context, "refunds")] == ["late-refund"]

    alice = acting(context, "alice")
    with pytest.raises(Conflict, match="stale"):
        agreed(context, revise(alice, slow.id, ProposalRequest("Only a better reason.")))
    agreed(
        context, revise(alice, slow.id, ProposalRequest("", [case(expect={"decision": "credit"})]))
    )
    assert [each.expect["decision"] for each in approved_cases(context, "refunds")] == [
        "credit",
        "deny",
    ]


def test_whoever_revised_a_proposal_cannot_approve_it(context):
    revised = revise(
        acting(context, "Bob"), proposed(context, case()).id, ProposalRequest("Better.")
    )
    for author in ("alice", "bob "):
        with pytest.raises(NotAllowed):
            agreed(context, revised, by=author)
    assert agreed(context, revised, by="carol").authors == ("alice", "Bob")


def test_an_approval_of_what_was_shown_does_not_apply_a_later_revision(context):
    shown = proposed(context, case())
    revise(
        acting(context, "alice"),
        shown.id,
        ProposalRequest("", [case(expect={"decision": "refund"})]),
    )
    for revision in (1, None):
        with pytest.raises(Conflict, match="now at revision 2"):
            decisions.approve(acting(context, "bob"), shown.id, revision=revision)


def test_a_revision_during_the_scan_at_approval_is_not_applied(context):
    shown = proposed(context, case())

    def meanwhile(*_):
        revise(acting(context, "alice"), shown.id, ProposalRequest("", [case("slipped-in")]))

    with pytest.raises(Conflict):
        decisions.approve(acting(context, "bob"), shown.id, progress=meanwhile)
    assert approved_cases(context, "refunds") == []


def test_of_two_approvals_at_once_for_one_case_only_one_applies(context):
    rivals = [proposed(context, case(expect={"n": n}), case(f"own-{n}")) for n in range(2)]

    def outcome(proposal):
        try:
            return agreed(context, proposal).status
        except Conflict:
            return "stale"

    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(outcome, rivals))
    assert sorted(outcomes) == ["approved", "stale"]
    shared, own = approved_cases(context, "refunds")
    assert own.id == f"own-{shared.expect['n']}" == f"own-{outcomes.index('approved')}"


def test_a_closed_proposal_takes_no_other_decision(context):
    first, second = proposed(context, case()), proposed(context, case())
    with pytest.raises(NotAllowed):
        decisions.withdraw(acting(context, "bob"), first.id)
    assert decisions.withdraw(acting(context, "alice"), first.id).status == "withdrawn"
    assert decisions.reject(acting(context, "bob"), second.id, "Wrong.").status == "rejected"
    for each in (first, second):
        with pytest.raises(Conflict, match="closed"):
            agreed(context, each)


def test_a_reviewer_can_neither_propose_nor_approve(context):
    reviewer = acting(context, "rita", role="reviewer")
    with pytest.raises(NotAllowed, match="curator"):
        decisions.approve(reviewer, proposed(context, case()).id)


def test_self_approval_is_marked_for_as_long_as_a_release_rests_on_it(context):
    settle(context, "[golden]\nself_approval = true\n")
    assert agreed(context, proposed(context, case()), by="alice").decision.self_approved
    assert manifest_in(released(context))["self_approved"]
    assert manifest_in(released(context, case("other")))["self_approved"]
    assert not manifest_in(released(context, case(tags=["again"])))["self_approved"]


def test_quarantine_keeps_the_expectation_and_outlasts_an_edit(context, goldsift):
    approved(context, case())
    quarantine = ("golden", "quarantine", "refunds", "late-refund", "--as", "alice", "--reason")
    assert goldsift(*quarantine, " ").code == 2
    assert goldsift("golden", "quarantine", "refunds", "typo", "--reason", "Flaky.").code == 2
    proposal = goldsift(*quarantine, "Flaky.", "--json").json["proposal"]
    assert lines_in(released(context))["late-refund"]["status"] == "active"
    decisions.approve(context, proposal)
    line = lines_in(released(context))["late-refund"]
    assert line.items() >= (LATE | {"status": "quarantined", "quarantine_reason": "Flaky."}).items()

    unsaid = case().model_validate({k: v for k, v in LATE.items() if k != "status"} | {"tags": []})
    assert lines_in(released(context, unsaid))["late-refund"]["quarantine_reason"] == "Flaky."
    assert "quarantine_reason" not in lines_in(released(context, case()))["late-refund"]


def test_a_retired_case_leaves_releases_and_its_history_says_who_agreed(context, goldsift):
    released(context, case(), case("other"))
    agreed(
        context, propose_status(context, "refunds", ["other"], "retired", ProposalRequest("Moot."))
    )
    assert manifest_in(released(context))["changes"]["removed"] == ["other"]
    agreed(
        context,
        propose_status(context, "refunds", ["other"], "active", ProposalRequest("Back.")),
        "cy",
    )
    steps = goldsift("golden", "history", "refunds", "other", "--json").json["history"]
    assert [(s["action"], s["reason"], s["decision"]["by"]) for s in steps] == [
        ("add", "The policy says so.", "bob"),
        ("retire", "Moot.", "bob"),
        ("restore", "Back.", "cy"),
    ]


def test_a_diff_names_just_the_fields_that_change(context):
    approved(context, case(), case("same"))
    checks = [{"type": "valid_json"}, *LATE["checks"]]
    edit = proposed(context, case(input=LATE["input"] | {"days": 71}, checks=checks), case("same"))
    (shown,) = show_proposal(context, edit.id).changes
    assert [(each.field, each.before, each.after) for each in shown.fields] == [
        ("input.days", 70, 71),
        ("checks.1", None, {"type": "valid_json"}),
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"input": {"message": "Write to zed.quist@example.org"}},
        {"input": {"messages": [{"role": "user", "content": "I am zed.quist@example.org"}]}},
        {"input": {"zed.quist@example.org": 1}},
        {"expect": {"to": "zed.quist@example.org"}},
        {"checks": [{"type": "contains", "value": "zed.quist@example.org"}]},
        {"checks": [{"type": "valid_json", "note": "for zed.quist@example.org"}]},
        {"checks": [{"type": "regex", "value": r"zed\.quist\@example\.org"}]},
        {"id": "zed.quist@example.org"},
        {"tags": ["zed.quist@example.org"]},
        {"reference": "zed.quist@example.org"},
        {"source": {"queue": "zed.quist@example.org"}},
        {"status": "retired", "metadata": {"from": "zed.quist@example.org"}},
        {"status": "quarantined", "quarantine_reason": "zed.quist@example.org said so"},
    ],
)
def test_personal_data_in_any_field_is_refused_unquoted_and_unstored(context, fields):
    with pytest.raises(PersonalDataFound, match="EMAIL") as refused:
        proposed(context, case("fine"), case("other", **fields))
    assert "quist" not in str(refused.value)
    assert list_proposals(context) == []
    assert b"quist" not in bytes_in(context.folder)


def test_a_declaration_covers_its_own_values_and_lasts_through_edits(context):
    text = "I am Maria Gonzalez, at maria@example.org"
    line = lines_in(released(context, case(input=text), fictional=True))["late-refund"]
    assert (line["input"], line["fictional"]) == (text, ["Maria Gonzalez", "maria@example.org"])
    approved(context, case(input=f"{text}. Hello?"))
    with pytest.raises(PersonalDataFound):
        proposed(context, case(input=f"{text} or real.maria@example.org"))


def test_cases_are_scanned_again_under_the_settings_of_the_day_of_approval(context):
    approved(context, case("old", input="About project falcon"))
    proposal = proposed(context, case(input="Is project falcon late?"))
    settle(context, '[redaction]\nalways_remove = ["project falcon"]\n')
    with pytest.raises(PersonalDataFound, match="case late-refund, input"):
        agreed(context, proposal)
    agreed(
        context, revise(acting(context, "alice"), proposal.id, ProposalRequest("", fictional=True))
    )
    # A finding must not keep a case from leaving.
    agreed(
        context, propose_status(context, "refunds", ["old"], "retired", ProposalRequest("Secret."))
    )
    assert list(lines_in(released(context))) == ["late-refund"]


def test_reasons_evidence_and_comments_are_redacted(context):
    secret = "zed.quist@example.org"
    proposal = proposed(context, case(), reason=f"Asked by {secret}", evidence=[secret])
    decisions.comment(context, proposal.id, f"Mail {secret}")
    decisions.reject(context, proposal.id, f"{secret} was wrong")
    assert proposal.latest.reason == "Asked by <EMAIL_1>"
    assert b"quist" not in bytes_in(context.folder)


def test_a_policy_change_is_one_proposal_over_every_affected_case(context, goldsift, tmp_path):
    early = case("early", input={"days": 40}, expect={"decision": "refund"})
    approved(context, case(), early, case("other", tags=[]))
    with pytest.raises(BadInput, match="such as late-refund"):
        propose_migration(context, "refunds", [early], ProposalRequest("New."), rules=["late"])
    script = tmp_path / "ninety.py"
    script.write_text("def migrate(case):\n    case['expect']['decision'] = 'refund'\n")
    options = (
        "--script",
        script,
        "--rule",
        "late",
        "--policy-version",
        "2",
        "--reason",
        "90 days.",
    )
    made = goldsift("golden", "migrate", "refunds", *options, "--as", "alice", "--json").json
    decisions.approve(context, made["proposal"])
    folder = released(context)
    assert {
        i: (c["expect"]["decision"], c.get("policy_version")) for i, c in lines_in(folder).items()
    } == {
        "early": ("refund", "2"),
        "late-refund": ("refund", "2"),
        "other": ("deny", None),
    }
    assert manifest_in(folder)["rules"] == {"policy_version": "2"}


def test_going_back_is_a_proposal_and_gives_the_old_bytes_under_a_new_number(context):
    first = released(context, case(), case("b"), case("c"))
    agreed(context, propose_status(context, "refunds", ["b"], "retired", ProposalRequest("Moot.")))
    agreed(
        context, propose_status(context, "refunds", ["c"], "quarantined", ProposalRequest("Flaky."))
    )
    released(context, case(tags=["edited"]), case("d"), rules=SetRules(policy_version="2"))
    agreed(context, propose_revert(context, "refunds", 1, ProposalRequest("It was a mistake.")))
    third = released(context)
    assert (third.name, manifest_in(third)["rules"]) == ("v3", {})
    assert (third / "cases.jsonl").read_bytes() == (first / "cases.jsonl").read_bytes()


def test_shared_checks_are_proposed_from_toml_and_reach_the_manifest(context, goldsift, tmp_path):
    approved(context, case())
    file = tmp_path / "rules.toml"
    file.write_text('checks = [{ type = "valid_json" }]\n[quotas.tag]\nsecurity = 5\n')
    made = goldsift("golden", "rules", "refunds", "--file", file, "--reason", "r", "--json").json
    decisions.approve(acting(context, "bob"), made["proposal"])
    rules = {"checks": [{"type": "valid_json"}], "quotas": {"tag": {"security": 5}}}
    assert manifest_in(released(context))["rules"] == rules
    assert json.loads(goldsift("golden", "rules", "refunds").out) == rules


@pytest.mark.parametrize("name", ["", "../outside", "a/b", ".hidden", "ends.", "x" * 61])
def test_a_name_that_is_no_plain_folder_makes_no_set(context, name):
    with pytest.raises(GoldsiftError, match="name"):
        proposed(context, case(), into=name)
