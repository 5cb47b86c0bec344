"""A simulated reviewer, who sends what the review card sends, when the card sends it."""

import json
import random
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import uuid4

from grown_workspace import LONG_QUEUE, NOTES
from served_workspace import Served

from curation.model.people import Actor
from review_app.current_user import storage_owner
from review_app.server.rest import OWNER_HEADER

CLAIM, SUBMIT, SUBMIT_WITH_NOTE = KINDS = ("Claim", "Submit", "Submit with a note")
ONE_NOTE_IN = 10
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Reviewer:
    """`receipts` has each acknowledged label's status, and `handed` every item they ever held."""

    def __init__(self, served: Served, name: str, place: int) -> None:
        self.name, self.chance = name, random.Random(name)
        self.receipts: dict[str, str] = {}
        self.handed: set[str] = set()
        self._url, self._labels = served.url, place
        self._held: list[str] = []
        self._have: list[str] = []
        self._headers = {
            "Content-Type": "application/json",
            "Origin": served.url,
            "Cookie": "; ".join(map("=".join, served.cookies[name].items())),
            OWNER_HEADER: storage_owner(served.context.acting_as(Actor(name=name))),
        }
        desk = self._claim(finished=[])["desk"]
        self._questions = [question["key"] for question in desk["rubric"]["questions"]]

    def work(self, due_times: Iterable[float | None]) -> dict[str, list[float]]:
        """Finish an item at each time, or at once for None. Gives each kind of request's seconds.

        They count from when the request was due, so a slow answer also tells on those it delays.
        """
        seconds = defaultdict(list)
        with ThreadPoolExecutor(1) as outbox:
            for planned in due_times:
                due = planned or time.monotonic()
                time.sleep(max(0, due - time.monotonic()))
                finished = self._held.pop(0)
                saving = outbox.submit(self._submit, finished)
                self._claim([finished])
                seconds[CLAIM].append(time.monotonic() - due)
                kind, saved_at = saving.result()
                seconds[kind].append(saved_at - due)
        return seconds

    def _claim(self, finished: list[str]) -> Any:
        showing = self._held[0] if self._held else None
        hand = {"showing": showing, "unsaved": finished, "have": self._have, "trim": False}
        answer = self._post("hand", {"hand": hand})
        if not answer["held"]:
            raise RuntimeError("The queue ran out of items, so the load is not the stated one.")
        self._held, self._have = answer["held"], answer["held"] + answer["spare"]
        self.handed.update(self._held)
        return answer

    def _submit(self, conversation_id: str) -> tuple[str, float]:
        self._labels += 1
        answers, note = dict.fromkeys(self._questions, "yes"), ""
        if self._labels % ONE_NOTE_IN == 0:
            answers[self._questions[0]] = "no"
            note = f"Maria Keller asked for this {self._labels} times. {self.chance.choice(NOTES)}"
        label = {"submission_id": str(uuid4()), "conversation_id": conversation_id, "seconds": 5}
        receipt = self._post("label", {"label": label | {"answers": answers, "note": note}})
        self.receipts[receipt["submission_id"]] = receipt["status"]
        return SUBMIT_WITH_NOTE if note else SUBMIT, time.monotonic()

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        """Any answer but a success raises, which ends the benchmark."""
        data = json.dumps({"queue": LONG_QUEUE} | body).encode()
        request = urllib.request.Request(f"{self._url}/api/desk/{path}", data, self._headers)
        # The first note may wait for the NER model to be downloaded.
        with _DIRECT.open(request, timeout=600) as response:
            return json.load(response)
