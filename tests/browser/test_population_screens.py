"""The screens that show a rate say what it stands for."""

from playwright.sync_api import expect

from curation.model.sampling import Filters
from tests.sampling.chat_logs import logs
from tests.sampling.test_populations import TRAFFIC, reviewed


def test_a_rate_is_shown_with_its_population_or_not_at_all(shared_app, open_page):
    context, refusals = shared_app.context, Filters(signals=("refusal",))
    reviewed(context, "refusals", logs(TRAFFIC), filters=refusals)
    reviewed(context, "rest", logs(TRAFFIC), filters=Filters(unreviewed=True))
    for screen in ("pass-rate", "failures"):
        page = open_page(shared_app, f"/{screen}?queue=refusals")
        named = "the 4 conversations in the log files, with the signal refusal"
        expect(page.get_by_text(named)).to_be_visible()
        page.goto(f"{shared_app.url}/{screen}?queue=rest")
        expect(page.get_by_text("nobody had reviewed")).to_be_visible()
        expect(page.get_by_text("would pass")).to_have_count(0)
