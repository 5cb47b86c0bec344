import json

from playwright.sync_api import expect

from curation.gate.reports.files import report_json
from curation.golden.releases.loader import load_release
from curation.model.proposal import RULES_ID
from curation.workspace import golden
from curation.workspace.gate_runs import list_runs
from tests.browser.forms import story
from tests.browser.widgets import button, enter, upload
from tests.builders import acting
from tests.gate import scenes
from tests.golden.steps import approved, case, proposed


def sent_cases(page, context, set_name):
    """Waits for the page of the set's newest proposal, and gives its cases by id."""
    expect(page.get_by_text("It waits for someone else")).to_be_visible()
    proposal = golden.list_proposals(context, set_name)[-1]
    changes = (each.change for each in golden.show_proposal(context, proposal.id).changes)
    return {each.case_id: json.loads(each.line) for each in changes}


@story("opened on", "closing", "comment")
def decisions_on_a_proposal_that_a_colleague_revises(visit):
    proposal = proposed(visit.context, case(), into=f"decided-{visit.word}")
    page = visit(f"/inbox?proposal={proposal.id}")
    page.get_by_label("Comment", exact=True).fill("is this right")
    page.get_by_role("button", name="Reject").click()
    page.get_by_label("Why", exact=True).fill("it is too strict")
    theirs = golden.ProposalRequest("", [case(risk="high")])
    golden.revise(acting(visit.context, "alice"), proposal.id, theirs)
    yield page
    button(page, "Reject it").click()
    expect(page.get_by_text("Nothing was done")).to_be_visible()
    expect(page.get_by_label("Why", exact=True)).to_have_value("it is too strict")
    page.keyboard.press("Escape")
    button(page, "Approve").click()
    expect(page.get_by_text("Nothing was approved")).to_be_visible()
    button(page, "Add the comment").click()
    expect(page.get_by_text("on revision 1: is this right")).to_be_visible()
    assert golden.show_proposal(visit.context, proposal.id).proposal.status == "open"


@story("status", "variants")
def a_quarantine_and_after_back_the_variants(visit):
    name = f"varied-{visit.word}"
    approved(visit.context, case(input="Please refund my broken kettle"), into=name)
    page = visit(f"/golden?set={name}&case=late-refund&tab=variants")
    enter(page.get_by_label("Why", exact=True), "people mistype")
    page.get_by_role("button", name="Quarantine").click()
    page.get_by_label("Why quarantine it").fill("it is flaky")
    yield page
    button(page, "Propose to quarantine it").click()
    (sent,) = sent_cases(page, visit.context, name).values()
    assert sent["quarantine_reason"] == "it is flaky"
    page.go_back()
    # There are two while the screen is replaced, and the new one comes first.
    expect(page.get_by_label("Why", exact=True).first).to_have_value("people mistype")


@story("case search")
def a_search_for_a_case(visit):
    name = f"searched-{visit.word}"
    approved(visit.context, case(), case("other"), into=name)
    page = visit(f"/golden?set={name}")
    enter(page.get_by_label("Search"), "other")
    expect(page.get_by_text("1 case", exact=True)).to_be_visible()
    yield page
    expect(page.get_by_role("rowheader")).to_have_text(["other"])


@story("edit")
def a_sets_rules(visit):
    name = f"ruled-{visit.word}"
    approved(visit.context, case(), into=name)
    page = visit(f"/golden?set={name}&tab=rules")
    button(page, "Add a quota").click()
    enter(page.get_by_label("Value", exact=True), "security")
    page.get_by_label("Why", exact=True).fill("cover attacks")
    yield page
    button(page, "Propose these rules").click()
    assert sent_cases(page, visit.context, name) == {RULES_ID: {"quotas": {"tag": {"security": 1}}}}


@story("going back")
def going_back_to_the_release_that_was_shown(visit):
    name = f"reverted-{visit.word}"
    approved(visit.context, case(), into=name)
    golden.release(visit.context, name)
    page = visit(f"/golden?set={name}&tab=releases")
    page.get_by_role("button", name="Go back to it").click()
    page.get_by_label("Why go back").fill("it was better")
    approved(visit.context, case("later"), into=name)
    golden.release(visit.context, name)
    yield page
    button(page, "Propose going back").click()
    assert sent_cases(page, visit.context, name)["later"]["status"] == "retired"


@story("gate reports")
def a_gate_report(visit):
    approved(visit.context, scenes.case("c0"), into=f"gated-{visit.word}")
    release = load_release(golden.release(visit.context, f"gated-{visit.word}").path)
    report = scenes.gated("P", release)
    page, before = visit("/runs"), len(list_runs(visit.context))
    if before:
        page.get_by_role("button", name="Add reports").click()
    upload(page, "report.json", report_json(report).encode())
    expect(button(page, "Add to this workspace")).to_be_enabled()
    yield page
    expect(page.get_by_text("Choose the file again")).to_be_visible()
    upload(page, "report.json", report_json(report).encode())
    button(page, "Add to this workspace").click()
    expect(page.get_by_text("Added 1 run.")).to_be_visible()
    assert len(list_runs(visit.context)) == before + 1
