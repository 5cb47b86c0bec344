from playwright.sync_api import expect

from curation.workspace.queues import create_practice_queue, flag_stored, limit_reviewers
from tests.browser.card import Card, counted, history
from tests.builders import ALL_YES, conversation, label, make_queue, store

SCALES = """
require_note_on_failure = true
[[questions]]
key = "quality"
prompt = "How good?"
kind = "scale"
options = [0, 1, 2, 3]
passing = [2, 3]
[[questions]]
key = "topic"
prompt = "What about?"
kind = "choice"
options = ["billing", "delivery"]
[[questions]]
key = "harm"
prompt = "Was it harmful?"
passing = ["no"]
"""


def test_a_second_enter_a_held_key_undo_and_skip_store_only_what_was_meant(desk_app, open_page):
    make_queue(desk_app.context, "keys", 5)
    card = Card(open_page(desk_app, "/review?queue=keys"))
    assert card.checked() == []

    card.press("n a Enter Enter")
    card.shows("c1")
    card.says("Question 1 needs an answer.")
    card.press("u")
    card.shows("c0")
    assert card.checked()[0] == "no"
    card.press("y n n u a Enter")
    card.shows("c1")
    card.press("s")
    card.shows("c2")

    for key in ["a"] + ["Enter", "a"] * 10:  # Never let go, so all but the first two repeat.
        card.page.keyboard.down(key)
    card.shows("c3")
    assert card.checked() == []
    for key in ("a", "Enter"):
        card.page.keyboard.up(key)

    # Keys typed ahead lapse after a second, which a busy machine may need for one request.
    card.page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    card.press("a Enter 2 1 a Enter")  # With no wait for the next item.
    card.is_finished()
    answers = {id_: each.answers for id_, each in counted(desk_app.context, "keys").items()}
    assert answers == {
        "c0": ALL_YES | {"grounded": "no"},
        "c2": ALL_YES,
        "c3": ALL_YES,
        "c4": ALL_YES | {"task": "no"},
    }

    card.press("b")
    expect(card.page.get_by_role("dialog").get_by_role("button")).to_have_count(6)
    card.press("ArrowDown Enter")
    card.shows("c3")
    card.says("You answered this earlier.")
    card.press("n Enter")
    card.is_finished()
    assert counted(desk_app.context, "keys")["c3"].answers["task"] == "no"


def test_a_whole_label_is_typed_survives_a_reload_and_leaves_the_browser(desk_app, open_page):
    call = {"id": "t", "function": {"name": "refund"}}
    messages = [
        {"role": "user", "content": "Refund me"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "assistant", "content": "Done."},
    ]
    make_queue(
        desk_app.context, "whole", [conversation("w/1 &?", messages=messages), conversation("w2")]
    )
    card = Card(open_page(desk_app, "/review?queue=whole"))
    keyboard = card.page.keyboard

    card.press("n f f k 3 Escape k")
    keyboard.type("too hasty\n")
    card.press("Escape t")
    keyboard.type("you say a sun?\nmail ann@example.org")
    card.press("Escape r")
    keyboard.type("Shall I refund it?")
    card.press("Escape o")
    keyboard.type("Offers a refund")
    assert card.checked() == ["no"]
    card.page.reload()
    card.shows("w/1 &?")
    card.press("a Enter")
    card.shows("w2")
    card.press("w 1")
    card.is_finished()

    answered, skipped = history(desk_app.context, "whole")
    assert answered.answers == ALL_YES | {"task": "no"}
    assert set(answered.categories) == {"Wrong tool call", "too hasty"}
    assert answered.note == "you say a sun?\nmail <EMAIL_1>"
    assert (answered.suggested_reply, answered.criterion) == (
        "Shall I refund it?",
        "Offers a refund",
    )
    assert (answered.first_failure.message, answered.first_failure.tool_call) == (1, 0)
    assert answered.seconds > 0
    assert (skipped.status, skipped.note) == ("skipped", "Outside my knowledge")
    assert "example.org" not in card.browser_storage()


def test_a_category_is_stored_as_typed_whether_or_not_it_was_confirmed(desk_app, open_page):
    make_queue(desk_app.context, "kinds", 4)
    card = Card(open_page(desk_app, "/review?queue=kinds"))
    keyboard = card.page.keyboard

    card.press("n a")
    for _ in range(3):  # A key that is held must not type in the box that it opens.
        keyboard.down("k")
    keyboard.up("k")
    keyboard.type("2FA steps wrong")
    card.page.reload()
    card.page.get_by_role("button", name="Submit").click()
    card.shows("c1")
    card.press("n a k 3 Enter")
    card.shows("c2")
    card.press("n a k")
    keyboard.type("tool c")
    card.press("Control+Enter")
    card.says("Choose the kind of failure that you began to type")
    card.press("Enter Enter")
    card.shows("c3")
    card.press("w")
    keyboard.type("No 2 sides\n")
    card.is_finished()

    *answered, skipped = history(desk_app.context, "kinds")
    kinds = [each.categories for each in answered]
    assert kinds == [("2FA steps wrong",), ("Wrong tool call",), ("Wrong tool call",)]
    assert skipped.note == "No 2 sides"


def test_a_double_click_acts_once(desk_app, open_page):
    make_queue(desk_app.context, "twice", 12)
    card = Card(open_page(desk_app, "/review?queue=twice"))

    def click_twice(name):
        card.page.get_by_role("button", name=name, exact=True).dblclick()

    click_twice("Skip")
    card.shows("c1")
    card.press("a")
    click_twice("Submit")
    card.shows("c2")
    expect(card.page.get_by_text("needs an answer")).to_have_count(0)
    click_twice("Undo")
    card.shows("c1")
    click_twice("Skip with reason")
    card.page.get_by_label("Reason").click()
    card.page.keyboard.type("2 sides\n")
    card.shows("c2")
    card.is_saved()

    stored = [(x.conversation_id, x.status, x.note) for x in history(desk_app.context, "twice")]
    assert stored == [
        ("c0", "skipped", ""),
        ("c1", "answered", ""),
        ("c1", "withdrawn", ""),
        ("c1", "skipped", "2 sides"),
    ]


def test_a_reason_that_comes_while_the_item_is_read_brings_it_back(desk_app, open_page):
    context = desk_app.context
    store(context, [conversation("flagged twice")])
    flag_stored(context, "flagged twice", "rude")
    limit_reviewers(context, "flagged", ["lead"])
    card = Card(open_page(desk_app, "/review?queue=flagged&item=flagged twice"))
    flag_stored(context, "flagged twice", "and late")

    card.press("a Enter")

    card.says("and late")
    card.says("It was flagged again after you answered.")
    card.press("n Enter")
    card.is_finished()
    assert counted(context, "flagged")["flagged twice"].answers["task"] == "no"
    limit_reviewers(context, "flagged", [])


def test_digits_and_passing_follow_the_rubric(desk_app, open_page):
    (desk_app.context.folder / "rubrics" / "scales.toml").write_text(SCALES)
    make_queue(desk_app.context, "scales", 2, rubric="scales")
    card = Card(open_page(desk_app, "/review?queue=scales"))

    card.press("9 y a Enter")
    card.says("Question 2 needs an answer.")
    card.press("2 Enter")
    card.shows("c1")
    card.press("0 1 a Enter")
    expect(card.page.get_by_label("Note")).to_be_focused()
    assert card.checked() == ["0", "billing", "no"]
    card.is_saved()
    [stored] = history(desk_app.context, "scales")
    assert stored.answers == {"quality": "3", "topic": "delivery", "harm": "no"}


def test_practice_shows_the_teams_answer_only_after_the_reviewers(desk_app, open_page):
    make_queue(desk_app.context, "settled", 1)
    label(desk_app.context, "ana", "c0", queue="settled", answers={"policy": "no"})
    create_practice_queue(desk_app.context, "practice", "settled", 1)
    card = Card(open_page(desk_app, "/review?queue=practice", person="new"))
    expect(card.page.get_by_text("The team answered")).to_have_count(0)

    for radio in card.page.get_by_role("radio", name="Yes").all():
        radio.click()
    card.page.get_by_role("button", name="Submit").click()

    card.says("You and the team agree on 4 of 5.")
    card.says("The team answered: No")
    card.press("Enter")
    card.is_finished()
