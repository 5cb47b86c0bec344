from playwright.sync_api import expect

from tests.agents.runs import RUN
from tests.browser.forms import story
from tests.browser.forms.golden import sent_cases
from tests.browser.widgets import button, enter
from tests.builders import conversation, label, make_queue


@story("whole run")
def a_whole_run_with_a_corrected_action(visit):
    name = f"agent-{visit.word}"
    make_queue(visit.context, name, [conversation(name, messages=RUN)])
    label(visit.context, "rita", name, name, {"task": "no"})
    page = visit(f"/propose?item={name}&set={name}&test=run")
    enter(page.get_by_role("combobox", name="Tools that change something"), "send_*")
    expect(page.get_by_text("need correcting")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_label("Its arguments").fill('{"amount": 150}')
    page.get_by_label("Its arguments").blur()
    expect(button(page, "Propose")).to_be_enabled()
    yield page
    button(page, "Propose").click()
    (sent,) = sent_cases(page, visit.context, name).values()
    assert sent["checks"][0]["value"] == [{"name": "send_voucher", "arguments": {"amount": 150}}]
