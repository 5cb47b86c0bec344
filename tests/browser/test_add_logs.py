import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

from playwright.sync_api import expect

from curation.workspace.access import create_token
from curation.workspace.conversations import export_logs
from curation.workspace.queues import describe_queue
from tests.browser.widgets import choose, enter, settle
from tests.sampling.chat_logs import bytes_on_disk, chat, chats, jsonl


def upload(page, prefix):
    fields = {"asked": "I am ann@example.org"}
    records = [
        {"id": each["id"], "traj": each["messages"], "timestamp": f"2026-01-0{1 + n % 3}T10:00Z"}
        | {"model": "m1", "error": n % 7 == 0}
        for n, each in enumerate(chats(90, prefix, **fields))
    ]
    file = {"name": "log.jsonl", "mimeType": "text/plain", "buffer": jsonl(records)}
    page.locator("input[type=file]").set_input_files(file)


def test_an_upload_is_mapped_previewed_drawn_topped_up_and_counted(shared_app, open_page):
    page = open_page(shared_app, "/add-logs")
    page.get_by_label("Name", exact=True).press_sequentially("week")
    upload(page, "a")
    expect(page.get_by_role("alert")).to_contain_text("under How to read these files")
    page.keyboard.type(" 1")
    expect(page.get_by_role("alert")).to_contain_text("has no conversation in it")
    page.get_by_label("The list of messages").fill("traj")
    page.keyboard.press("Enter")
    expect(page.get_by_text("<EMAIL_1>")).to_be_visible()
    page.get_by_role("button", name="Make the queue").click()
    expect(page.get_by_text("Made 'week 1' with 50 items, sampled from 90.")).to_be_visible()

    page.goto(f"{shared_app.url}/add-logs?queue=week 1")
    upload(page, "b")
    expect(page.get_by_text("<EMAIL_1>")).to_be_visible()
    page.get_by_role("button", name="Top up the queue").click()
    expect(page.get_by_text("Added 50 items to 'week 1'.")).to_be_visible()
    assert describe_queue(shared_app.context, "week 1").population == 180
    assert b"ann@example.org" not in bytes_on_disk(shared_app.context) + shared_app.log.read_bytes()

    page.get_by_role("link", name="See the traffic").first.click()
    expect(page.get_by_role("heading", name="180 conversations")).to_be_visible()
    expect(page.get_by_text("Nothing moved beyond chance")).to_be_visible()


def test_left_out_text_is_named_and_a_field_can_be_kept(shared_app, open_page):
    page = open_page(shared_app, "/add-logs")
    task = {"goal": "Refund the lamp in full.", "hint": "The receipt is in the box."}
    log = {"name": "log.jsonl", "mimeType": "text/plain", "buffer": jsonl([chat("k1", task=task)])}
    page.locator("input[type=file]").set_input_files(log)
    expect(page.get_by_text("task.goal: 1 text, 24 characters")).to_be_visible()
    page.get_by_text("How to read these files", exact=True).click()
    page.get_by_role("textbox", name="Further fields to keep").fill("task.goal")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("task_goal: Refund the lamp in full.")).to_be_visible()
    page.get_by_role("button", name="Store all instead").click()
    expect(page.get_by_text("Some text was left out of what was stored")).to_be_visible()
    expect(page.get_by_text("task.hint: 1 text").first).to_be_visible()
    expect(page.get_by_text("task.goal: 1 text")).to_have_count(0)


def test_a_reload_keeps_what_is_safe_to_store_and_names_the_rest(shared_app, open_page):
    page = open_page(shared_app, "/add-logs")

    def reload():
        settle(page)
        stored = page.evaluate("JSON.stringify([sessionStorage, localStorage])")
        assert ("kept" in stored, "Osprey" in stored) == (True, False)
        page.reload()

    page.get_by_text("Only some conversations").click()
    page.get_by_text("Leave out what has been reviewed").click()
    page.get_by_role("textbox", name="Where, one a line").fill("customer=Osprey")
    page.get_by_label("Name", exact=True).fill("kept")
    reload()
    expect(page.get_by_text("Fill in again: Where.")).to_be_visible()
    settle(page)
    expect(page.get_by_label("Name", exact=True)).to_have_value("kept")
    expect(page.get_by_role("checkbox", name="Leave out what has been reviewed")).to_be_checked()

    page.goto(f"{shared_app.url}/privacy?tab=redaction")
    page.get_by_role("textbox", name="Always remove").fill("Osprey")
    page.get_by_role("textbox", name="Never remove").fill("Acme")
    reload()
    expect(page.get_by_text("Fill in again: Always remove.")).to_be_visible()
    settle(page)
    expect(page.get_by_role("textbox", name="Never remove")).to_have_value("Acme")


def test_the_flag_route_needs_a_token_and_keeps_its_limits(shared_app):
    def post(body, token, **headers):
        headers["Authorization"] = f"Bearer {token}"
        connection = HTTPConnection("127.0.0.1", shared_app.port)
        connection.request("POST", "/api/flags", json.dumps(body), headers)
        response = connection.getresponse()
        connection.close()
        assert (response.status == 429) == (0 < int(response.getheader("Retry-After", 0)) <= 60)
        return response.status

    context, flag = shared_app.context, {"conversation": chat("f1"), "reason": "Wrong"}
    token = create_token(context, "shop", "reporter")
    (context.folder / "goldsift.toml").write_text("[flags]\nper_minute = 12")
    assert (post(flag, ""), post(flag, "gst_unknown")) == (401, 401)
    assert post(flag, token, **{"Content-Length": "3000000"}) == 413
    assert post({"conversation": {"messages": 1}, "reason": "Wrong"}, token) == 400
    assert post({"conversation": chat("f1")}, token) == 400
    with ThreadPoolExecutor(10) as senders:
        assert sorted(senders.map(post, [flag] * 10, [token] * 10)) == [200] * 9 + [201]
    assert post(flag, token) == 429
    assert [item.id for item in describe_queue(context, "flagged").items] == ["f1"]


def test_two_uploads_are_compared_and_a_field_is_shown_on_the_card(shared_app, open_page):
    page = open_page(shared_app, "/add-logs")
    files = [
        {
            "name": name,
            "mimeType": "text/plain",
            "buffer": jsonl(chats(2, "x", reply=name, goal="Go")),
        }
        for name in ("one", "another")
    ]
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_role("heading", name="As it would be stored")).to_be_visible()
    settle(page)
    page.get_by_text("How to read these files", exact=True).click()
    choose(page, "The log of system B", "2. another")
    page.keyboard.press("Escape")
    expect(page.get_by_text("system_a: A")).to_be_visible()
    enter(page.get_by_label("System A", exact=True), "new")
    expect(page.get_by_text("A: new", exact=True)).to_be_visible()
    page.get_by_text("Who reviews, and what they are asked").click()
    settle(page)
    choose(page, "Show on the card", "goal")
    page.keyboard.press("Escape")
    enter(page.get_by_label("Name", exact=True), "both")
    settle(page)
    page.get_by_role("button", name="Make the queue").click()
    expect(page.get_by_text("Made 'both' with 2 items")).to_be_visible()
    made, (first, _) = (
        describe_queue(shared_app.context, "both"),
        export_logs(shared_app.context, "both"),
    )
    assert (made.rubric, made.shown_fields) == ("compare", ("goal",))
    assert [first.of_side(side).messages[-1].content for side in "ab"] == ["one", "another"]
