"""Every form is filled in, its session is lost, and it is submitted. The stories are in `forms`."""

import ast
import json
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from curation.model.people import Actor
from curation.workspace import create_workspace
from review_app.widgets.page_memory import CARRIER
from tests.browser.conftest import App, pages_in
from tests.browser.forms import all_stories
from tests.browser.relay import Relay
from tests.browser.widgets import settle

APP = Path(__file__).parents[2] / "review_app"
MEMORY = f".st-key-{CARRIER} input"
KEPT_SECONDS = 1  # How long the server keeps a session without a connection, in place of 120.
TYPED_IN = {"text_input", "text_area", "number_input", "date_input", "data_editor", "chat_input"}
# Every page reconnects at once, and the first may be the last to be served.
RECONNECTING_MS = 180_000
ONLY_IN = {"dialog": "dialogs.py", "file_uploader": "uploads.py", "stop": "page_memory.py"}


@dataclass
class Visit:
    """Opens a path in a new tab. One person's tabs share a browser, and so its cache."""

    app: App
    relay: Relay
    open_page: object
    word: str = ""
    profiles: dict = field(default_factory=dict)

    @property
    def context(self):
        return self.app.context

    def __call__(self, path, person="lead", role="admin"):
        if person not in self.profiles:
            first = self.open_page(self.app, "/api/health", person=person, role=role)
            self.profiles[person] = first.context
        page = self.profiles[person].new_page()
        page.goto(self.relay.url + path)
        return page


@pytest.fixture(scope="module")
def visit(browser, tmp_path_factory, new_database_url):
    folder, url = tmp_path_factory.mktemp("forms"), new_database_url()
    context = create_workspace(folder / "workspace", Actor(name="lead"), url=url)
    with pytest.MonkeyPatch.context() as patch, closing(context.database):
        patch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", str(KEPT_SECONDS))
        app = App(context, folder / "server.log", url).start()
        try:
            with closing(Relay(app.port)) as relay, pages_in(browser) as open_page:
                yield Visit(app, relay, open_page)
        finally:
            app.stop()


@pytest.fixture(scope="module")
def cut(request, visit):
    told = first_halves(request, visit)
    with visit.relay.cut():
        time.sleep(KEPT_SECONDS + 1.5)
    return told


@pytest.fixture(scope="module")
def restart(request, visit):
    told = first_halves(request, visit)
    visit.app.stop()
    visit.app.start()
    return told


def first_halves(request, visit):
    """Tells the first half of each selected story, so that all lose their sessions at once."""
    visit.word, told = request.fixturename, {}
    for chosen in selected_stories(request):
        told[chosen] = half = SimpleNamespace(rest=chosen(visit), error=None)
        try:
            half.page = next(half.rest)
            wait_for_forms(half.page, chosen.forms)
            half.session = memory_of(half.page)["session"]
        except Exception as error:  # It fails that story's test alone.
            half.error = error
    return told


# A restart loses all that a cut does, and more. Every form gets its draft back by the same code, so
# one story in six shows that this works on the same server too.
@pytest.mark.parametrize("story", all_stories()[::6], ids=lambda story: story.__name__)
def test_a_form_outlasts_a_cut(cut, story):
    finish(cut[story])


@pytest.mark.parametrize("story", all_stories(), ids=lambda story: story.__name__)
def test_a_form_outlasts_a_restart(restart, story):
    finish(restart[story])


def finish(half):
    """The form must do what it showed, or keep the text."""
    if half.error:
        raise half.error
    is_new = "([field, old]) => JSON.parse(document.querySelector(field).value).session !== old"
    half.page.wait_for_function(is_new, arg=[MEMORY, half.session], timeout=RECONNECTING_MS)
    settle(half.page)

    with suppress(StopIteration):
        next(half.rest)
        pytest.fail("A story has only two halves.")

    assert not half.page.get_by_text("Something went wrong on this screen").count()
    half.page.close()


def test_every_form_has_a_story():
    named = [
        call.args[0]
        for file, call, name in calls_in_app()
        if name in ("Draft", "dialog") and file != "dialogs.py"
    ]
    assert all(isinstance(each, ast.Constant) for each in named), "A form's name is plain text."
    assert {each.value for each in named} == {form for s in all_stories() for form in s.forms}


def test_no_field_is_outside_a_draft():
    outside = [
        f"{file}:{call.lineno} {name}"
        for file, call, name in calls_in_app()
        if (name in TYPED_IN and file != "page_memory.py" and not has_a_draft_key(call))
        or (name in ONLY_IN and file != ONLY_IN[name] and ast.unparse(call.func) == f"st.{name}")
    ]
    assert outside == []


def selected_stories(request):
    return [
        item.callspec.params["story"]
        for item in request.session.items
        if item.module is request.module and request.fixturename in item.fixturenames
    ]


def wait_for_forms(page, forms):
    are_shown = """([field, forms]) => {
        const memory = JSON.parse(document.querySelector(field)?.value || "{}");
        const names = Object.keys(memory.drafts ?? {});
        return forms.every((form) => names.some((name) => `${name}:`.startsWith(`${form}:`)));
    }"""
    page.wait_for_function(are_shown, arg=[MEMORY, sorted(forms)])
    settle(page)


def memory_of(page):
    return json.loads(page.locator(MEMORY).input_value())


def has_a_draft_key(call):
    """A value that is kept in the address needs none."""
    given = [ast.unparse(each) for each in (*call.args, *call.keywords)]
    return any(mark in each for each in given for mark in ("key(", ".control(", "bind="))


@cache
def calls_in_app():
    return [
        (file.name, node, getattr(node.func, "attr", getattr(node.func, "id", "")))
        for file in sorted(APP.rglob("*.py"))
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
    ]
