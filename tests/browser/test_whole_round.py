"""A round from upload to resolution, with nothing but the browser."""

import csv
import io
import json

from playwright.sync_api import expect

ADDRESS = "pat.doe@example.com"
REPLIES = {"kind": "It ships tomorrow.", "curt": "Wait.", "wrong": "We sell no such thing."}
# The keys for task, grounded, policy, privacy and tone. `a` passes all that remain.
KEYS = {
    "ann": {"kind": "a", "curt": "yyyyn", "wrong": "na"},
    "bob": {"kind": "a", "curt": "a", "wrong": "na"},
}


def upload_and_draw(page):
    records = [
        {"id": name, "input": f"Where is my parcel? Write to {ADDRESS}", "output": reply}
        for name, reply in REPLIES.items()
    ]
    log = "\n".join(map(json.dumps, records)).encode()
    page.get_by_role("link", name="Add logs and make a queue").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "log.jsonl", "mimeType": "application/jsonl", "buffer": log}
    )
    page.get_by_role("textbox", name="Name", exact=True).fill("week 1", timeout=120_000)
    page.get_by_text("Who reviews, and what they are asked").click()
    page.get_by_label("Reviewers for each item").fill("2")
    expect(page.get_by_role("heading", name="As it would be stored")).to_be_visible()
    page.get_by_role("button", name="Make the queue").click()
    expect(page.get_by_text("Made 'week 1' with 3 items")).to_be_visible()


def review(page, keys):
    page.get_by_test_id("stMain").get_by_role("link", name="Review").click()
    card = page.get_by_test_id("conversation")
    item = ""
    for _ in keys:
        expect(card).not_to_have_attribute("data-item-id", item)
        item = card.get_attribute("data-item-id")
        expect(card).to_contain_text("<EMAIL_1>")
        page.keyboard.type(keys[item] + "\n")
    expect(page.get_by_test_id("finished")).to_be_visible()
    expect(page.get_by_test_id("save-state")).to_have_text("All saved")


def test_a_round_goes_from_an_upload_to_the_teams_answers(app, open_page):
    lead = open_page(app)
    upload_and_draw(lead)
    for reviewer, keys in KEYS.items():
        review(open_page(app, person=reviewer), keys)

    lead.goto(f"{app.url}/queues")
    expect(lead.get_by_text("resolve the disagreements on 1 item")).to_be_visible()
    lead.get_by_test_id("stMain").get_by_role("link", name="Resolve").last.click()
    lead.get_by_role("button", name="Start resolving").click()
    expect(lead.get_by_test_id("conversation")).to_have_attribute("data-item-id", "curt")
    lead.keyboard.type(f"nrToo short for {ADDRESS}\n")
    lead.get_by_role("link", name="See what is left").click()
    expect(lead.get_by_text("3 of 3 items resolved")).to_be_visible()
    lead.goto(f"{app.url}/?manage=week+1")
    lead.get_by_role("tab", name="Labels").click()
    with lead.expect_download() as download:
        lead.get_by_role("button", name="Download resolved answers").click()

    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    fails = {
        (r["item_id"], r["question"], r["note"], r["reason"]) for r in rows if r["answer"] == "no"
    }
    assert len(rows) == 15
    assert fails == {
        ("wrong", "task", "unanimous", ""),
        ("curt", "tone", "decided by lead", "Too short for <EMAIL_2>"),
    }
    stored = (file.read_bytes() for file in app.context.folder.rglob("*") if file.is_file())
    assert not any(ADDRESS.encode() in content for content in stored)
