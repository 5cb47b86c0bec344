import json

from playwright.sync_api import expect

from tests.browser.widgets import choose
from tests.golden.steps import case, released


def test_a_release_is_downloaded_for_a_tool_beside_what_the_tool_will_not_check(app, open_page):
    released(
        app.context,
        case("**late**"),
        case("held", status="quarantined", quarantine_reason="Flaky."),
    )
    page = open_page(app, "/golden?set=refunds", person="ann")
    page.get_by_role("tab", name="Releases").click()
    choose(page, "Export for", "DeepEval")
    expect(page.get_by_text("Has these JSON fields (fields): **late**")).to_be_visible()
    expect(page.get_by_text("1 of 1 case cannot be fully checked in DeepEval")).to_be_visible()
    expect(page.get_by_text("It leaves out 1 quarantined case.")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("button", name="Download 1 case").click()
    assert download.value.suggested_filename == "refunds-v1-deepeval.json"
    assert [each["name"] for each in json.loads(download.value.path().read_text())] == ["**late**"]
