"""The rubric editor keeps unsaved work in the browser, and an example with its option."""

from playwright.sync_api import expect

from curation.review.rubric_files import parse_rubric
from curation.workspace.review import get_rubric, save_rubric
from tests.browser.widgets import button, enter, settle

SCALE = b"""[[questions]]
key = "clarity"
prompt = "How clear?"
kind = "scale"
options = ["bad", "fair", "graet"]
examples = [{ answer = "graet", text = "One plain sentence." }]
"""


def test_edits_survive_a_reload_and_back_until_they_are_saved(desk_app, open_page):
    context = desk_app.context
    save_rubric(context, parse_rubric(SCALE, name="reloaded", where="it"), replaces=None)
    page = open_page(desk_app, "/rubrics?rubric=reloaded")
    button(page, "Edit").click()
    page.get_by_test_id("stExpander").locator("summary").click()
    enter(page.get_by_label("Option 3"), "great")
    page.get_by_text("A fail needs a note").click()
    expect(page.get_by_text("A fail needs a note.")).to_be_visible()
    about = page.get_by_label("What it is for").first  # There are two while the form is replaced.
    about.fill("Typed, and never left.")

    page.reload()
    expect(about).to_have_value("Typed, and never left.")
    expect(page.get_by_text("your unsaved changes from earlier")).to_be_visible()
    settle(page)
    page.go_back()
    expect(button(page, "Copy as new")).to_be_visible()
    settle(page)
    page.go_forward()
    expect(about).to_have_value("Typed, and never left.")
    button(page, "Save").click()

    expect(page.get_by_text("Saved 'reloaded' as version 2")).to_be_visible()
    saved = get_rubric(context, "reloaded")
    assert (saved.description, saved.require_note_on_failure) == ("Typed, and never left.", True)
    assert [example.answer for example in saved.questions[0].examples] == ["great"]
    page.wait_for_function("!JSON.stringify(sessionStorage).includes('never left')")


def test_a_new_rubric_is_made_of_a_ready_scale_and_a_cancelled_one_is_gone(desk_app, open_page):
    page = open_page(desk_app, "/rubrics")
    button(page, "New rubric").click()
    enter(page.get_by_label("What it is for"), "Given up.")
    button(page, "Cancel").click()
    button(page, "New rubric").click()
    enter(page.get_by_label("Name", exact=True), "from scratch")
    button(page, "Add a ready scale").click()
    page.get_by_role("menuitem", name="Severity").click()
    expect(page.get_by_test_id("stExpander")).to_have_count(2)
    button(page, "Remove").first.click()
    expect(page.get_by_test_id("stExpander")).to_have_count(1)
    settle(page)
    enter(page.get_by_label("Question", exact=True), "How bad is it?")
    enter(page.get_by_label("Key"), "harm")
    button(page, "Save").click()

    expect(page.get_by_text("Saved 'from-scratch'")).to_be_visible()
    made = get_rubric(desk_app.context, "from-scratch")
    assert made.description == ""
    assert [(q.key, q.kind, q.passing) for q in made.questions] == [
        ("harm", "scale", ("minor", "none"))
    ]
