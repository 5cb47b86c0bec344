from datetime import timedelta

from playwright.sync_api import expect

from curation.gate.reports.files import report_json
from curation.golden.releases.loader import load_release
from curation.store.privacy.run_erasure import erase_runs
from curation.workspace.gate_runs import add_runs
from tests.gate.scenes import NOW, case, gated, lines
from tests.golden.steps import released

MARKUP = "![x](http://127.0.0.1:9/x) **bold**"


def test_a_report_is_added_compared_and_its_failures_sent_to_review(app, open_page, tmp_path):
    release = load_release(released(app.context, case("c0"), case(MARKUP)))

    def run(letter, prompt, days):
        outputs = [*lines("P", latency_ms=90), *lines(letter, id=MARKUP)]
        report = gated(outputs, release, plan={"quote": True, "run_tags": {"prompt": prompt}})
        return report.model_copy(update={"ran_at": NOW + timedelta(days=days)})

    page = open_page(app, "/runs")
    expect(page.get_by_text("No run has been added yet.")).to_be_visible()
    (file := tmp_path / "report.json").write_text(report_json(run("P", "v7", 0)))
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Add to this workspace").click()
    expect(page.get_by_text("Add a second run")).to_be_visible()

    add_runs(app.context, [run("F", "v8", 1), gated([], release)])
    page.reload()
    expect(page.get_by_text(f"Newly failing: {MARKUP}")).to_be_visible()
    expect(page.get_by_text('Got: decision is "refund"')).to_be_visible()
    expect(page.get_by_role("figure", name="Pass rate of each run")).to_contain_text("prompt: v8")

    page.get_by_role("button", name="Ask reviewers which run is better").click()
    expect(page.get_by_text("Made the queue run-2-against-1, with 2 comparisons.")).to_be_visible()
    page.get_by_role("button", name="Send 1 failure to review").click()
    page.get_by_role("link", name="Review the queue run-2-failures").click()
    expect(page.get_by_test_id("conversation")).to_contain_text("refund")


def test_every_case_passed_is_said_only_when_it_is_so(app, open_page):
    release = load_release(released(app.context, case("c0"), case("c1")))

    def add(attempts, days):
        report = gated(attempts, release)
        add_runs(app.context, [report.model_copy(update={"ran_at": NOW + timedelta(days=days)})])

    add("P P", 0)
    add("P P", 1)
    page, all_clear = open_page(app, "/runs"), "Every case passed in both runs."
    expect(page.get_by_text(all_clear)).to_be_visible()

    add("P F", 2)
    with app.context.database.writing() as tx:
        erase_runs(tx, (), [("refunds", "c1")])
    page.reload()
    expect(page.get_by_text("2 results that erasure has since removed")).to_be_visible()
    expect(page.get_by_text(all_clear)).to_have_count(0)
