import json

from playwright.sync_api import expect

from curation.workspace.review import export_labels, export_resolutions
from tests.browser.card import Card
from tests.builders import EVERY_KIND, comparison, conversation, make_queue


def exported(context, queue):
    return {(x.rater, x.item_id, x.question): x for x in export_labels(context, queue)}


def test_two_reviewers_compare_by_keys_and_the_export_has_the_reply_that_each_chose(
    desk_app, open_page
):
    context = desk_app.context
    pairs = [comparison(f"p{n}", a=f"Apples {n}", b=f"Beans {n}") for n in range(6)]
    make_queue(context, "pairs", pairs, rubric="compare", reviews=2)
    chosen, lefts = {}, {}
    for person, keys in (("ana", "1 2 3 ArrowLeft ArrowRight ="), ("ben", "= 1 1 2 2 ArrowLeft")):
        card = Card(page := open_page(desk_app, "/review?queue=pairs", person=person))
        for key in keys.split():
            item = card.item
            left, right = ("a" if "Apples" in x else "b" for x in sides_in(page))
            picks = {"1": left, "ArrowLeft": left, "2": right, "ArrowRight": right}
            chosen[person, item, "better"], lefts[person, item] = picks.get(key, "tie"), left
            card.press(f"{key} Enter")
            expect(page.locator(f'[data-item-id="{item}"]')).to_have_count(0)
        card.is_finished()

    rows = exported(context, "pairs")
    assert {key: row.answer for key, row in rows.items()} == chosen
    assert {key[:2]: row.shown_left for key, row in rows.items()} == lefts

    page = open_page(desk_app, "/resolve?queue=pairs&item=p0", person="cleo")
    card = Card(page)
    right = "a" if "Apples" in sides_in(page)[1] else "b"
    card.press("2 r")
    page.keyboard.type("It answers the question.")
    card.press("Enter")
    expect(page.get_by_text("1 saved")).to_be_visible()
    assert [x.answer for x in export_resolutions(context, "pairs") if x.item_id == "p0"] == [right]


def sides_in(page):
    return page.locator(".gs-side").all_inner_texts()


def test_two_reviewers_answer_every_kind_by_keys_and_the_export_has_what_they_typed(
    desk_app, open_page
):
    context = desk_app.context
    (context.folder / "rubrics" / "kinds.toml").write_text(EVERY_KIND)
    metadata = {"expected": {"outcome": "A refund"}, "judge_score": 0.25}
    item = conversation("k0", "It ships **next week**, they say.", metadata=metadata)
    make_queue(
        context, "kinds", [item], rubric="kinds", reviews=2, shown_fields=("expected.outcome",)
    )

    card = Card(page := open_page(desk_app, "/review?queue=kinds", person="ana"))
    card.says("expected.outcome")
    expect(card.conversation).to_contain_text("A refund")
    expect(card.conversation).not_to_contain_text("0.25")
    card.press("n 3 3 1 2 2 Enter 1 0 7 s Enter")
    card.says("Question 5 needs a number from 0 to 50.")
    card.press("Backspace Backspace 2 , 5 0 Enter")
    page.keyboard.type("sounds unsure, none of it checked")
    card.press("Enter i ArrowUp")
    page.keyboard.type("asks plainly")
    card.press("Escape")
    page.evaluate("getSelection().selectAllChildren(document.querySelector('.gs-turns strong'))")
    card.press("i")
    page.keyboard.type("made up")
    card.press("Tab")
    page.keyboard.type("Made")
    card.press("Enter f r")
    page.keyboard.type("I will check.")
    card.press("Control+Enter")
    card.is_finished()

    card = Card(open_page(desk_app, "/review?queue=kinds", person="ben"))
    card.press("y 1 Enter 1 Enter x Enter Enter Control+Enter")
    card.is_finished()

    rows = exported(context, "kinds")
    asked = ("solved", "mood", "faults", "score", "errors", "seen")
    assert [rows["ana", "k0", key].answer for key in asked] == [
        *("no", "angry", "late;wrong", "10", "2.5", "sounds unsure, none of it checked")
    ]
    assert [rows["ben", "k0", key].answer for key in asked] == [
        *("yes", "happy", "none", "1", "not_applicable", "none")
    ]
    row = json.loads(rows["ana", "k0", "seen"].model_dump_json(exclude_defaults=True))
    assert row["span_notes"] == [
        {"message": 0, "note": "asks plainly"},
        {"message": 1, "quote": "next week", "note": "made up", "category": "Made-up fact"},
    ]
    assert (row["first_failure"], row["suggested_reply"]) == ({"message": 1}, "I will check.")
    assert row["categories"] == ["Made-up fact"]

    card = Card(page := open_page(desk_app, "/resolve?queue=kinds&item=k0", person="cleo"))
    expect(page.get_by_text("sounds unsure, none of it checked")).to_be_visible()
    card.press("n 3 1 2 Enter 1 0 1 . 5 r")
    page.keyboard.type("Read it again.")
    card.press("Enter")
    expect(page.get_by_text("1 saved")).to_be_visible()
    team = [each.answer for each in export_resolutions(context, "kinds")]
    assert team == ["no", "angry", "late;rude", "10", "1.5"]
