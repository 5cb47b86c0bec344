from playwright.sync_api import expect

from curation.workspace import golden
from tests.browser.forms import story
from tests.browser.forms.golden import sent_cases
from tests.browser.widgets import button, enter, upload
from tests.builders import acting, conversation, label, make_queue
from tests.golden.steps import case, proposed


def failed_queue(context, name, size, failed):
    make_queue(context, name, [conversation(f"{name}-{number}") for number in range(size)])
    for number in failed:
        label(context, "rita", f"{name}-{number}", name, {"task": "no"})


@story("written case")
def a_written_case_that_is_reloaded_too(visit):
    name = f"written-{visit.word}"
    page = visit(f"/propose?tab=write&set={name}")
    asked = page.get_by_label("What the user says")
    asked.fill("can I have a refund")
    asked.blur()
    texts = page.get_by_label("Text", exact=True)
    enter(texts, "sorry")
    button(page, "Add a check").click()
    texts.nth(1).fill("days")
    page.reload()
    expect(texts.nth(1)).to_have_value("days")
    page.get_by_label("Why", exact=True).fill("typed, and never left")
    yield page
    button(page, "Propose").click()
    (sent,) = sent_cases(page, visit.context, name).values()
    assert [each["value"] for each in sent["checks"]] == ["sorry", "days"]
    assert golden.list_proposals(visit.context, name)[0].latest.reason == "typed, and never left"
    page.go_back()
    expect(page.get_by_text("Start with what the user says")).to_be_visible()
    asked.fill("where is my parcel")
    asked.blur()
    expect(texts).to_have_value("")


@story("promoted case")
def a_promoted_case(visit):
    name = f"promoted-{visit.word}"
    failed_queue(visit.context, name, 1, [0])
    page = visit(f"/propose?item={name}-0&set={name}")
    enter(page.get_by_label("Text", exact=True), "tomorrow")
    expect(button(page, "Back to the first checks")).to_be_visible()
    page.get_by_label("A good reply").fill("it ships today")
    yield page
    button(page, "Propose").click()
    (sent,) = sent_cases(page, visit.context, name).values()
    assert sent["reference"] == "it ships today"
    assert sent["checks"][0] == {"type": "not_contains", "value": "tomorrow"}


@story("edit")
def a_revision_that_a_colleague_revises_too(visit):
    name, alice = f"revised-{visit.word}", acting(visit.context, "alice")
    proposal = proposed(visit.context, case(), into=name)
    page = visit(f"/propose?proposal={proposal.id}&case=late-refund")
    page.get_by_label("Text", exact=True).fill("granted")
    golden.revise(alice, proposal.id, golden.ProposalRequest("", [case(risk="high")]))
    yield page
    expect(page.get_by_text("Someone changed this while you had it open")).to_be_visible()
    button(page, "Revise the proposal").click()
    (sent,) = sent_cases(page, visit.context, name).values()
    assert (sent["risk"], sent["checks"][0]["value"]) == ("high", "granted")


@story("cases from review")
def ticks_in_a_list_that_grows(visit):
    name = f"ticked-{visit.word}"
    failed_queue(visit.context, name, 3, [1, 2])
    page = visit(f"/propose?queue={name}&set={name}")
    button(page, "Tick all 2 without a case").click()
    expect(button(page, "Propose 2 cases")).to_be_visible()
    label(visit.context, "rita", f"{name}-0", name, {"task": "no"})
    yield page
    button(page, "Propose 2 cases").click()
    assert sorted(sent_cases(page, visit.context, name)) == [f"{name}-1-m2", f"{name}-2-m2"]


def name_the_answer(page):
    page.get_by_role("combobox", name="Expected answer").click()
    page.get_by_role("option", name="ideal").click()
    page.keyboard.press("Escape")
    expect(button(page, "Propose")).to_be_enabled()


@story("cases from a file")
def a_file_of_cases(visit):
    name, table = f"file-{visit.word}", b"id,question,gold,ideal\nlate,How many days?,30,60\n"
    page = visit(f"/propose?tab=file&set={name}")
    upload(page, "cases.csv", table)
    expect(page.get_by_text("Name the column to use in the lists above")).to_be_visible()
    name_the_answer(page)
    page.get_by_label("Why", exact=True).fill("from the product team")
    yield page
    expect(page.get_by_text("Choose the file again")).to_be_visible()
    expect(button(page, "Propose")).to_be_disabled()
    upload(page, "cases.csv", table)
    name_the_answer(page)
    button(page, "Propose").click()
    assert sent_cases(page, visit.context, name)["late"]["reference"] == "60"


@story("starter cases")
def the_starters_for_a_new_set(visit):
    name, page = f"starters-{visit.word}", visit("/propose?tab=starters")
    enter(page.get_by_role("combobox", name="Golden set"), name)
    page.wait_for_url(f"**set={name}")
    yield page
    button(page, "Propose 14 cases").click()
    assert len(sent_cases(page, visit.context, name)) == 14
