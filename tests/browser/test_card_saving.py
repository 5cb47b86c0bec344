import random
from collections import Counter

from playwright.sync_api import expect

from curation.model.people import Actor
from curation.workspace import create_workspace
from curation.workspace.queues import close_queue
from tests.browser.card import Card, counted, history
from tests.builders import ALL_YES, acting, make_queue

ANSWERS = {"y": "yes", "n": "no", "x": "not_applicable", "c": "cannot_tell"}


def test_fifty_items_at_80_ms_a_key_are_stored_as_typed_across_a_crash(desk_app, open_page):
    make_queue(desk_app.context, "fifty", 50)
    card = Card(open_page(desk_app, "/review?queue=fifty"))
    generator, typed = random.Random(1), {}

    for number in range(50):
        if number == 18:
            card.is_saved()  # A slow server must catch up, or the hand is short for the outage.
        if number == 20:
            desk_app.stop()
        if number == 30:
            expect(card.page.get_by_test_id("save-state")).to_contain_text("unsaved")
            # Streamlit's own "Connection error" box must not get in the reviewer's way.
            card.page.get_by_test_id("stDialog").wait_for(state="attached")
            card.page.get_by_label("Note").click()
            expect(card.page.get_by_label("Note")).to_be_focused()
            card.press("Escape")
            desk_app.start()
        keys = generator.choices("yynxc", k=generator.randrange(6))
        assert card.item not in typed
        typed[card.item] = ALL_YES | dict(zip(ALL_YES, map(ANSWERS.get, keys), strict=False))
        card.press(" ".join([*keys, "a" * (len(keys) < 5), "Enter"]), delay=80)

    card.is_finished()
    stored = history(desk_app.context, "fifty")
    assert {label.conversation_id: label.answers for label in stored} == typed
    assert [label.status for label in stored] == ["answered"] * 50


def test_two_reviewers_share_a_small_queue_and_no_item_gets_too_many(desk_app, open_page):
    make_queue(desk_app.context, "pair", 6, reviews=2, overlap=0.5)
    cards = [Card(open_page(desk_app, "/review?queue=pair", person=p)) for p in ("ana", "ben")]

    while len(history(desk_app.context, "pair")) < 9:
        for card, keys in zip(cards, ("a Enter", "n a Enter"), strict=True):
            card.conversation.or_(card.page.get_by_test_id("finished")).wait_for()
            if card.conversation.count():
                card.press(keys)
                card.is_saved()

    for card in cards:
        card.is_finished()
    stored = history(desk_app.context, "pair")
    assert sorted(Counter(label.conversation_id for label in stored).values()) == [1, 1, 1, 2, 2, 2]
    assert len({(label.conversation_id, label.reviewer) for label in stored}) == 9
    assert {(label.reviewer, label.answers["task"], label.status) for label in stored} == {
        ("ana", "yes", "answered"),
        ("ben", "no", "answered"),
    }


def test_a_refused_or_late_label_is_shown_and_blocks_no_other(desk_app, open_page):
    make_queue(desk_app.context, "trouble", 4)
    card = Card(open_page(desk_app, "/review?queue=trouble"))
    refusal = {"status": 422, "json": {"error": "The note could not be redacted."}}
    card.page.route("**/api/desk/label", lambda route: route.fulfill(**refusal), times=1)

    card.press("n a Enter")
    card.says("Your answer for c0 was not saved. The note could not be redacted.")
    card.shows("c1")
    card.press("a Enter")
    card.shows("c2")
    card.page.get_by_role("button", name="Open it").click()
    card.shows("c0")
    assert card.checked() == ["no", "yes", "yes", "yes", "yes"]
    card.press("Enter")
    card.shows("c2")
    card.is_saved()

    card.press("a")
    close_queue(desk_app.context, "trouble")
    card.press("Enter")
    card.says("Your answer for c2 came too late")
    card.says("This queue is closed")
    card.is_finished()
    assert set(counted(desk_app.context, "trouble")) == {"c0", "c1"}


def test_waiting_labels_go_to_nobody_but_their_own_person_and_workspace(
    desk_app, open_page, tmp_path
):
    ours = desk_app.context
    theirs = create_workspace(tmp_path / "theirs", Actor(name="lead"), url="")
    for context in (ours, theirs):
        make_queue(context, "same", 3)
    card = Card(open_page(desk_app, "/review?queue=same"))
    desk_app.stop()
    card.press("n a Enter")

    for stranger in (theirs, acting(ours, "ben")):
        desk_app.start(stranger)
        card.page.wait_for_event("response", lambda response: response.status == 412)
        assert history(stranger, "same") == []
        desk_app.stop()

    desk_app.start(ours)
    card.page.reload()
    Card(card.page).is_saved()
    [label] = history(ours, "same")
    assert (label.reviewer, label.conversation_id, label.answers["task"]) == ("lead", "c0", "no")
    theirs.database.close()
