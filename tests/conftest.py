import json
import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from curation.cli.main import main
from curation.model.people import Actor
from curation.workspace.opening import create_workspace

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


@pytest.fixture(autouse=True)
def _no_outside_workspace(monkeypatch):
    for name in ("GOLDSIFT_WORKSPACE", "GOLDSIFT_USER", "GOLDSIFT_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def corpus():
    """Public logs and labels, which are not part of this repository."""
    if not os.environ.get("GOLDSIFT_CORPUS"):
        pytest.skip("GOLDSIFT_CORPUS is not set")
    return Path(os.environ["GOLDSIFT_CORPUS"]).resolve()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def context(tmp_path, clock):
    """A new workspace, in which `lead` acts."""
    made = create_workspace(tmp_path / "workspace", Actor(name="lead"))
    yield replace(made, now=clock)
    made.database.close()


@pytest.fixture
def goldsift(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, as `lead`, on the folder that `context` makes."""
    monkeypatch.setenv("GOLDSIFT_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("GOLDSIFT_USER", "lead")

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exited:
            main([str(argument) for argument in arguments])
        return Result(exited.value.code or 0, *capsys.readouterr())

    return run
