"""The real server on a loopback port, and pages in the system's Chromium.

    def test_something(shared_app, open_page):
        make_queue(shared_app.context, "mine")
        page = open_page(shared_app, "/review?queue=mine", person="ann")

A test fails if a page throws, shows the unexpected-error notice or asks for anything off loopback.
"""

import os
import shutil
import socket
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from curation.model.loopback import is_loopback
from curation.model.people import Actor
from curation.workspace import create_workspace
from review_app.server.cookies import name_cookie
from tests.crashes.processes import Process, print_to
from tests.signed_in import session_cookies

# Only a failing test waits this long. A busy machine needs up to 30.
PATIENCE_SECONDS = int(os.environ.get("TEST_PATIENCE", "90"))
# The shell draws no windows of its own, which saves a sixth of the time.
CHROMIUM_NAMES = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
CHROMIUM_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


class App:
    """A server for `context`'s workspace. It runs on the real clock, whatever `context` has."""

    def __init__(self, context, log, database_url=None):
        self.context, self.log, self.database_url = context, log, database_url
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self, context=None):
        """With a context, it comes back on the same port as that person, in that workspace."""
        self.context = context or self.context
        options = [f"--workspace={self.context.folder}", f"--as={self.context.actor.name}"]
        url = "" if self.context.database.file else self.database_url
        self.process = Process(
            self.log.parent,
            "review_app.__main__:main",
            f"--port={self.port}",
            *options,
            prepare=[partial(print_to, self.log)],
            environment={} if url is None else {"GOLDSIFT_DATABASE_URL": url},
        )
        deadline = time.monotonic() + 2 * PATIENCE_SECONDS
        while not self._listens():
            assert self.process.code is None, self.log.read_text()
            assert time.monotonic() < deadline, "The server did not start."
            time.sleep(0.05)
        return self

    def stop(self):
        """As a crash would."""
        self.process.kill()

    def cookies_of(self, person, role):
        """Makes their account, which turns sign-in on for good: never on the `desk_app`."""
        on_real_clock = replace(self.context, now=lambda: datetime.now(UTC))
        return session_cookies(on_real_clock, person, role)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


def find_chromium():
    on_path = filter(None, map(shutil.which, CHROMIUM_NAMES))
    return os.environ.get("GOLDSIFT_CHROMIUM") or next(on_path, None)


@pytest.fixture(scope="session")
def chromium():
    if not (found := find_chromium()):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Install Chromium (`apt install chromium`), or set GOLDSIFT_CHROMIUM to its path.")
    return found


# Not for the whole session: Playwright keeps an event loop running, which `asyncio.run` refuses.
@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        yield launched
        launched.close()


@pytest.fixture
def app(chromium, context, tmp_path):
    """A server of the test's own, on the `context` fixture's workspace."""
    started = App(context, tmp_path / "server.log").start()
    yield started
    started.stop()


@pytest.fixture(scope="module")
def shared_app(chromium, tmp_path_factory, new_database_url):
    """One server and workspace for a whole test file, in which `lead` acts."""
    yield from _serve_new_workspace(tmp_path_factory, new_database_url())


@pytest.fixture
def desk_app(session_app):
    """The same server in every file, for tests that look only at a queue of their own."""
    context = session_app.context
    yield session_app
    if session_app.process.code is not None or session_app.context is not context:
        session_app.stop()  # A test failed in the middle of a restart.
        session_app.start(context)


@pytest.fixture(scope="session")
def session_app(chromium, tmp_path_factory, new_database_url):
    yield from _serve_new_workspace(tmp_path_factory, new_database_url())


def _serve_new_workspace(tmp_path_factory, url):
    folder = tmp_path_factory.mktemp("app")
    context = create_workspace(folder / "workspace", Actor(name="lead"), url=url)
    started = App(context, folder / "server.log", url).start()
    yield started
    started.stop()
    context.database.close()


@pytest.fixture
def open_page(browser):
    """Opens a path in a new browser profile. With a role the person is signed in.

    Further options go to Playwright's `new_context`.
    """
    with pages_in(browser) as open_:
        yield open_


@contextmanager
def pages_in(browser):
    profiles, apps, faults = [], set(), []

    def note_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("blob", "data") and not is_loopback(address.hostname or ""):
            faults.append(f"A request left loopback: {request.url}")

    def open_(app, path="/", *, person=None, role=None, **options):
        profile = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        profiles.append(profile)
        apps.add(app)
        profile.set_default_timeout(PATIENCE_SECONDS * 1000)
        profile.on("request", note_request)
        profile.on("weberror", lambda thrown: faults.append(f"The page threw: {thrown.error}"))
        if person:
            typed = {name_cookie(app.context): quote(person)}
            ((name, value),) = (app.cookies_of(person, role) if role else typed).items()
            profile.add_cookies([{"name": name, "value": value, "url": app.url}])
        page = profile.new_page()
        page.goto(app.url + path)
        return page

    yield open_
    for profile in profiles:
        for page in profile.pages:
            if page.get_by_text("Something went wrong on this screen").count():
                faults.append(f"{page.url} failed")
        profile.close()
    for app in apps:
        print(app.log.read_text())  # pytest shows it beside a failure.
    assert not faults
