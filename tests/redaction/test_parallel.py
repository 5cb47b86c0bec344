from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

from curation.errors import BadInput
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.workers import parallel
from tests.redaction.chats import chat

SETTINGS = RedactionSettings(always_remove=("heron",))


def numbered(number):
    return chat(f"Zorvath asked Maria about heron {number}", id=str(number))


def test_worker_processes_give_the_same_results_in_the_same_order(monkeypatch):
    raws = [numbered(number) for number in range(40)]
    here = list(parallel.redact_all(raws, SETTINGS))
    monkeypatch.setattr(parallel, "BATCH_CONVERSATIONS", 2)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    # Only the workers, which do not see this patch, can redact now.
    monkeypatch.delattr(parallel.Redactor, "redact_many")
    assert list(parallel.redact_all(raws, SETTINGS)) == here
    assert [result.id for result in here] == [raw.id for raw in raws]


def test_an_endless_log_is_read_only_a_little_ahead(monkeypatch):
    monkeypatch.setattr(parallel, "BATCH_CONVERSATIONS", 1)
    numbers = count()
    with ThreadPoolExecutor(1) as executor:
        results = parallel.redact_all(map(numbered, numbers), SETTINGS, executor=executor)
        assert [result.id for result in islice(results, 3)] == ["0", "1", "2"]
        results.close()
    assert next(numbers) < 100


def test_bad_settings_are_refused_before_anything_is_read():
    with pytest.raises(BadInput):
        parallel.redact_all([], RedactionSettings(kinds={"NOTHING": False}))
