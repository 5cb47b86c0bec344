import threading

import pytest

from curation.workspace.judges import draft_judge
from tests.builders import make_queue
from tests.jobs.steps import PATIENCE
from tests.judging.model_server import Says, model_server


@pytest.fixture(autouse=True)
def _eager_watcher(monkeypatch):
    monkeypatch.setattr("curation.workspace.jobs.runner._LOOK_SECONDS", 0.02)
    monkeypatch.setattr("curation.judging.runs._LOOK_UP_SECONDS", 0.02)


@pytest.fixture
def server(context):
    """It serves the judge `j` of the queue `q`. After its script, it hangs until `goes_on`."""
    with model_server() as running:
        running.goes_on = threading.Event()
        running.otherwise = lambda body: running.goes_on.wait(PATIENCE) and Says()
        make_queue(context, conversations=4)
        draft_judge(context, "j", question="task", model="m", base_url=running.url)
        yield running
        running.goes_on.set()
