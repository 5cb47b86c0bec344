import pytest

from curation.workspace import credentials
from tests.signed_in import CHEAP_HASHER


@pytest.fixture(autouse=True)
def _cheap_hashes(monkeypatch):
    """The browser tests use the real cost."""
    monkeypatch.setattr(credentials, "_hasher", CHEAP_HASHER)
