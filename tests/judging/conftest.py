import os

import pytest

from tests.judging.model_server import model_server


@pytest.fixture(autouse=True)
def _no_real_keys(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with model_server() as running:
        yield running
