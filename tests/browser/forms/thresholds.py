from playwright.sync_api import expect

from curation.workspace.judges.versions import describe_judge
from tests.agreement.scenes import judge_says
from tests.browser.forms import story
from tests.browser.widgets import button
from tests.builders import conversation, make_queue


@story("judge threshold")
def a_judges_threshold(visit):
    name = f"scores-{visit.word}"
    make_queue(visit.context, name, [conversation(name)])
    judge_says(visit.context, name, {name: "0.8"}, judge=name)
    page = visit("/api/health")
    # On a slow connection, a person can type before the script that watches for a loss has come.
    page.route("**/reconnection.js", lambda route: None)
    page.goto(f"{visit.relay.url}/judges?judge={name}")
    page.get_by_label("Threshold", exact=True).fill("0.25")
    page.unroute("**/reconnection.js")
    expect(page.get_by_test_id("who")).to_be_attached()
    yield page
    button(page, "Save").click()
    expect(page.get_by_text("Scores from 0.25 up now pass")).to_be_visible()
    assert describe_judge(visit.context, name).thresholds == {"task": 0.25}
