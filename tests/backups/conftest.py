import shutil

import pytest

from curation.workspace.backups import back_up
from tests.backups.workspaces import opened, unpacked
from tests.crashes.conftest import start  # noqa: F401


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """A workspace on SQLite with rows in every table. Tests must not change it."""
    folder = unpacked(tmp_path_factory.mktemp("original"))
    with opened(folder, ""):
        shutil.rmtree(folder / "backups")
    return folder


@pytest.fixture(scope="session")
def backup(original, tmp_path_factory):
    with opened(original, "") as context:
        return back_up(context, tmp_path_factory.mktemp("backup") / "backup.zip").file


@pytest.fixture
def folder(tmp_path):
    """Where the `goldsift` fixture works."""
    return tmp_path / "workspace"


@pytest.fixture
def filled(original, folder, goldsift, monkeypatch):
    """A copy of the original, at `folder`."""
    monkeypatch.delenv("GOLDSIFT_DATABASE_URL", raising=False)
    return shutil.copytree(original, folder)
