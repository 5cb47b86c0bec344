"""The app in a process of its own, and reviewers who call it as the card does."""

import socket
from uuid import uuid4

import httpx2

from review_app.server.cookies import name_cookie
from tests.builders import ALL_YES
from tests.crashes.processes import until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def serve(start, place, port, *prepare):
    options = [f"--workspace={place.folder}", "--as=lead", f"--port={port}"]
    app = start(
        "review_app.__main__:main", *options, prepare=prepare, environment=place.environment
    )
    until(lambda: _answers(app, port))
    return app


def _answers(app, port):
    assert app.code is None, app.err
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Reviewer:
    """A label stays in `outbox` until the server has acknowledged it."""

    def __init__(self, context, name, port, note=""):
        self.name, self.outbox, self.acknowledged, self._note = name, [], [], note
        self._client = httpx2.Client(
            base_url=f"http://127.0.0.1:{port}/api/desk/",
            cookies={name_cookie(context): name},
            timeout=120,
            trust_env=False,
            verify=False,  # Loading the certificates would take longer than the test.
        )

    def review(self):
        """Until nothing is left, or a call fails."""
        self.send()
        while self.answer_next():
            self.send()

    def answer_next(self):
        held = self._post("hand", hand={})["held"]
        for item in held[:1]:
            label = {"conversation_id": item, "answers": ALL_YES, "note": self._note}
            self.outbox.append(label | {"submission_id": uuid4().hex})
        return bool(held)

    def send(self):
        while self.outbox:
            self._post("label", label=self.outbox[0])
            self.acknowledged.append(self.outbox.pop(0)["submission_id"])

    def _post(self, path, **body):
        return self._client.post(path, json={"queue": "q"} | body).raise_for_status().json()
