import pytest

from curation.workspace.access import secret_hashes
from tests.signed_in import CHEAP_HASHER


@pytest.fixture(autouse=True)
def _cheap_hashes(monkeypatch):
    """The browser tests use the real cost."""
    monkeypatch.setattr(secret_hashes, "_hasher", CHEAP_HASHER)
