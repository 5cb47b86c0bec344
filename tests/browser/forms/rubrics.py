from playwright.sync_api import expect

from curation.review.rubric_files import rubric_toml
from curation.workspace.review import get_rubric, rubric_names, save_rubric
from tests.browser.forms import story
from tests.browser.widgets import button, enter, upload


def copy_of_default(context, name):
    rubric = get_rubric(context, "default").model_copy(update={"name": name})
    return save_rubric(context, rubric, replaces=None).rubric


@story("rubric")
def an_edited_rubric_that_a_colleague_saves_too(visit):
    before = copy_of_default(visit.context, f"edited-{visit.word}")
    page = visit(f"/rubrics?rubric={before.name}&edit=yes")
    button(page, "Add a question").click()
    added = page.get_by_test_id("stExpander").nth(5)
    enter(added.get_by_label("Question", exact=True), "Is it brief?")
    enter(added.get_by_label("Key"), "brief")
    expect(page.get_by_text("'brief' is new")).to_be_visible()
    added.get_by_label("Guidance").fill("Typed, and never left.")
    theirs = before.model_copy(update={"description": "Theirs."})
    save_rubric(visit.context, theirs, replaces=before)
    yield page
    button(page, "Save").click()
    expect(page.get_by_text("was changed meanwhile")).to_be_visible()
    assert get_rubric(visit.context, before.name) == theirs
    page.get_by_text("Replace those changes").click()
    button(page, "Save").click()
    expect(page.get_by_text("as version 3")).to_be_visible()
    *kept, new = get_rubric(visit.context, before.name).questions
    assert (tuple(kept), new.key, new.guidance) == (
        before.questions,
        "brief",
        "Typed, and never left.",
    )


@story("Upload a rubric")
def an_uploaded_rubric(visit):
    name, page = f"uploaded-{visit.word}", visit("/rubrics")
    written = rubric_toml(get_rubric(visit.context, "rag")).encode()
    button(page, "Upload").click()
    upload(page, f"{name}.toml", written)
    expect(button(page, f"Add '{name}'")).to_be_visible()
    yield page
    expect(page.get_by_text("Choose the file again")).to_be_visible()
    expect(page.get_by_text(f"{name}.toml")).to_have_count(0)
    upload(page, f"{name}.toml", written)
    button(page, f"Add '{name}'").click()
    expect(page.get_by_text(f"Saved '{name}'")).to_be_visible()
    assert name in rubric_names(visit.context)
