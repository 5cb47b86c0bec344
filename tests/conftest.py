import gc
import json
import os
import shutil
import sys
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import pytest
import typer.main
from hypothesis import HealthCheck, settings

from curation.cli.main import main
from curation.model.grouping import grouped
from curation.model.people import Actor
from curation.workspace import create_workspace, open_workspace
from tests.postgres import NoServer, OwnServer, fresh_database, postgres_server

ENGINES = ("sqlite", "postgresql")
LEAD = Actor(name="lead")
OUTSIDE_SETTINGS = ("GOLDSIFT_WORKSPACE", "GOLDSIFT_USER", "GOLDSIFT_DATABASE_URL")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Clock:
    def __init__(self):
        self.time = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)

    def __call__(self):
        return self.time

    def advance(self, **amount):
        self.time += timedelta(**amount)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def pytest_addoption(parser):
    parser.addoption("--database", choices=ENGINES, help="run every test on this database")


def pytest_configure(config):
    config.addinivalue_line("markers", "databases(*engines): run on these, or else on both")
    for name in OUTSIDE_SETTINGS:
        os.environ.pop(name, None)
    gc.set_threshold(50_000)  # As the server does.
    # Typer builds every command anew for each call, which takes longer than most commands do.
    typer.main.get_command = cache(typer.main.get_command)


def pytest_generate_tests(metafunc):
    """A test runs on SQLite unless it is marked with `databases`."""
    if "database_url" in metafunc.fixturenames and (
        marker := metafunc.definition.get_closest_marker("databases")
    ):
        chosen = metafunc.config.getoption("database")
        engines = marker.args or ([chosen] if chosen else ENGINES)
        metafunc.parametrize("database_url", engines, indirect=True)


def pytest_collection_modifyitems(config, items):
    """PostgreSQL repeats one in three of a file's tests, since they mostly send the same SQL."""
    if config.getoption("database"):
        return
    repeated = grouped(
        (item.path, item)
        for item in items
        if (marker := item.get_closest_marker("databases")) and not marker.args
        if hasattr(item, "callspec") and item.callspec.params.get("database_url") == "postgresql"
    )
    spared = {each for tests in repeated.values() for at, each in enumerate(tests) if at % 3}
    items[:] = [item for item in items if item not in spared]


@pytest.fixture(autouse=True)
def _own_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which a spawned worker would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def postgres():
    """The server. `postgres.new_database()` is the URL of an empty database."""
    with _or_give_up(postgres_server) as server:
        yield server


@pytest.fixture(scope="module")
def own_postgres():
    """One to crash or to search. Left to itself, it would put off writing its commits."""
    careless = {"synchronous_commit": "off", "wal_writer_delay": "10s", "max_connections": 20}
    with closing(_or_give_up(lambda: OwnServer(settings=careless))) as server:
        yield server


def _or_give_up(start):
    try:
        return start()
    except NoServer as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


@pytest.fixture(scope="session")
def new_database_url(request):
    """Gives the `url` for a further workspace, or for one that outlives a test."""
    if request.config.getoption("database") != "postgresql":
        return lambda: ""
    return request.getfixturevalue("postgres").migrated_database


@pytest.fixture
def database_url(request, monkeypatch):
    """Sets GOLDSIFT_DATABASE_URL, for child processes too. It is empty for SQLite."""
    if getattr(request, "param", request.config.getoption("database")) != "postgresql":
        yield ""
        return
    with fresh_database(request.getfixturevalue("postgres")) as url:
        monkeypatch.setenv("GOLDSIFT_DATABASE_URL", url)
        yield url


@pytest.fixture(scope="session")
def corpus():
    """Public logs and labels, which are not part of this repository."""
    if not os.environ.get("GOLDSIFT_CORPUS"):
        pytest.skip("GOLDSIFT_CORPUS is not set")
    return Path(os.environ["GOLDSIFT_CORPUS"]).resolve()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def empty_workspace(tmp_path_factory):
    """On SQLite. A copy of it spares each test the migrations."""
    made = create_workspace(tmp_path_factory.mktemp("empty") / "workspace", LEAD, url="")
    made.database.close()
    return made.folder


@pytest.fixture
def context(tmp_path, clock, database_url, empty_workspace):
    """A new workspace, in which `lead` acts."""
    folder = tmp_path / "workspace"
    if database_url or folder.exists():
        made = create_workspace(folder, LEAD)
    else:
        made = open_workspace(shutil.copytree(empty_workspace, folder), LEAD)
    yield replace(made, now=clock)
    made.database.close()


@pytest.fixture
def goldsift(capsys, monkeypatch, tmp_path, database_url):
    """Runs the command in this process, as `lead`, on the folder that `context` makes."""
    monkeypatch.setenv("GOLDSIFT_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("GOLDSIFT_USER", "lead")

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exited:
            main([str(argument) for argument in arguments])
        return Result(exited.value.code or 0, *capsys.readouterr())

    return run
