import threading

from playwright.sync_api import expect

from curation.workspace.judges import draft_judge
from tests.browser.widgets import button, choose
from tests.builders import make_queue
from tests.judging.model_server import Says, Sends, model_server


def test_a_judge_run_outlives_its_page_and_is_cancelled_while_it_hangs(desk_app, open_page):
    ended = threading.Event()
    with model_server() as server:
        server.script = [Says(), Sends(400)]
        server.otherwise = lambda body: ended.wait(120) and Says()
        make_queue(desk_app.context, "hanging")
        draft_judge(desk_app.context, "slow", question="task", model="m", base_url=server.url)
        page = open_page(desk_app, "/judges?judge=slow")
        page.get_by_role("tab", name="Run").click()
        choose(page, "Queue to judge", "hanging")
        button(page, "Run the judge").dblclick()
        expect(page.get_by_text("The latest: The server rejected the request")).to_be_visible()

        page.reload()
        expect(page.get_by_text("Judging: 2 of 3")).to_be_visible()
        button(page, "Cancel").click()
        expect(page.get_by_text("Verdicts are saved for 1 of 3 conversations.")).to_be_visible()
        ended.set()
    assert len(server.bodies) == 3
