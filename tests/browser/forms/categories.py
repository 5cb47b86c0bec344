from playwright.sync_api import expect

from curation.workspace.review import (
    create_category,
    edit_category,
    get_rubric,
    list_categories,
    save_rubric,
)
from tests.browser.forms import story
from tests.browser.widgets import button, choose
from tests.builders import conversation, label, make_queue


def category_named(context, name):
    return next(each for each in list_categories(context) if each.name == name)


@story("Add a category")
def a_new_category(visit):
    name, page = f"Late {visit.word}", visit("/categories")
    button(page, "Add a category").click()
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("When it fits").fill("It came late.")
    yield page
    button(page, "Add").click()
    expect(page.get_by_text(f"Added '{name}'")).to_be_visible()
    assert category_named(visit.context, name).description == "It came late."


@story("Change a category")
def a_renamed_category_that_a_colleague_describes(visit):
    old = create_category(visit.context, f"Rude {visit.word}", stage="other", description="")
    page = visit("/categories")
    page.locator(f".st-key-change-{old.id} button").click()
    page.get_by_label("Name", exact=True).fill(f"Curt {visit.word}")
    edit_category(visit.context, old.name, description="It was short.")
    yield page
    button(page, "Save").click()
    expect(page.get_by_text(f"Saved 'Curt {visit.word}'")).to_be_visible()
    assert category_named(visit.context, f"Curt {visit.word}").description == "It was short."


def suggestions_for(visit, queue):
    notes = ["wrong currency", "currency wrong", "a wrong currency"]
    make_queue(visit.context, queue, [conversation(f"{queue}-{n}") for n in range(3)])
    for number, note in enumerate(notes):
        label(visit.context, "ann", f"{queue}-{number}", queue, {"task": "no"}, note=note)
    page = visit(f"/categories?queue={queue}")
    button(page, "Suggest categories").click()
    return page


@story("suggested categories", "a group's name", "Move notes")
def a_suggested_category_without_one_of_its_notes(visit):
    page = suggestions_for(visit, f"noted-{visit.word}")
    page.get_by_label("Name", exact=True).fill(f"Money {visit.word}")
    button(page, "Move notes").click()
    page.get_by_role("dialog").get_by_text("“currency wrong”").click()
    yield page
    button(page, "Move").click()
    expect(page.get_by_text("2 notes on 2 conversations")).to_be_visible()
    button(page, "Accept").click()
    expect(page.get_by_text("Accepted as")).to_be_visible()
    assert category_named(visit.context, f"Money {visit.word}").labels == 2


@story("Make a rubric question")
def a_question_from_a_group_of_notes(visit):
    name = f"grown-{visit.word}"
    rubric = get_rubric(visit.context, "notes").model_copy(update={"name": name})
    save_rubric(visit.context, rubric, replaces=None)
    page = suggestions_for(visit, f"asked-{visit.word}")
    button(page, "Make a question").click()
    choose(page, "Add it to the rubric", name)
    page.get_by_label("Question, to which").fill("Is the currency right?")
    yield page
    button(page, "Add the question").click()
    expect(page.get_by_text("as version 2")).to_be_visible()
    added = get_rubric(visit.context, name).questions[-1]
    assert (added.prompt, added.passing) == ("Is the currency right?", ("yes",))
    assert added.guidance == ""
