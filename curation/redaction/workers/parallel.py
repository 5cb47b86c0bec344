"""Redact a stream of conversations in order, on all cores once it proves long."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from functools import lru_cache
from itertools import chain, islice

from curation.errors import Unavailable
from curation.logs.workers import usable_cores, worker_pool
from curation.model.conversation import RawConversation, RedactedConversation, Rejection
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.redactor import Redactor
from curation.redaction.text.fields import texts_of

Result = RedactedConversation | Rejection
_Batch = list[RawConversation]

_BATCH_CHARACTERS = 250_000
BATCH_CONVERSATIONS = 200
# A worker takes about as long to start as this many batches take to redact.
FEW_BATCHES = 8


def redact_all(
    raws: Iterable[RawConversation],
    settings: RedactionSettings,
    *,
    executor: Executor | None = None,
    in_flight: Callable[[], int] = lambda: 2 * usable_cores(),
) -> Iterator[Result]:
    """One result for each conversation, in order. Only `in_flight` batches are held at a time.

    Bad settings and a missing model are raised by this call, before anything is read.
    """
    return _results(_batches(raws), Redactor(settings), executor, in_flight)


def _results(
    batches: Iterator[_Batch],
    redactor: Redactor,
    executor: Executor | None,
    in_flight: Callable[[], int],
) -> Iterator[Result]:
    if executor:
        # Its workers may be on other machines, where the model lies elsewhere.
        settings = redactor.settings.model_copy(update={"model_folder": None})
        yield from _shared_out(batches, settings, executor, in_flight)
        return
    first, cores = list(islice(batches, FEW_BATCHES + 1)), usable_cores()
    if len(first) <= FEW_BATCHES or cores == 1:
        for batch in chain(first, batches):
            yield from redactor.redact_many(batch)
        return
    with worker_pool(cores) as pool:
        yield from _shared_out(chain(first, batches), redactor.settings, pool, in_flight)


def _shared_out(
    batches: Iterator[_Batch],
    settings: RedactionSettings,
    executor: Executor,
    in_flight: Callable[[], int],
) -> Iterator[Result]:
    waiting: deque[tuple[Future[list[Result]], _Batch]] = deque()
    try:
        for batch in batches:
            future = executor.submit(redact_batch, batch, settings.model_dump_json())
            waiting.append((future, batch))
            while len(waiting) >= in_flight():
                yield from _awaited(*waiting.popleft())
        while waiting:
            yield from _awaited(*waiting.popleft())
    finally:
        for future, _ in waiting:
            future.cancel()


def _awaited(future: Future[list[Result]], batch: _Batch) -> list[Result]:
    try:
        return future.result()
    except Unavailable as error:
        first, last = batch[0].origin, batch[-1].origin
        end = f"line {last.line}" if last.file == first.file else f"{last.file}, line {last.line}"
        raise Unavailable(
            f"{error} The batch at hand was {first.file}, line {first.line} to {end}. "
            "Another try carries on from what is stored.",
            hint=error.hint,
        ) from None


def redact_batch(batch: _Batch, settings_json: str) -> list[Result]:
    """Redact one batch on a worker. It needs no set-up, so any executor can run it."""
    return _workers_redactor(settings_json).redact_many(batch)


@lru_cache(maxsize=1)
def _workers_redactor(settings_json: str) -> Redactor:
    return Redactor(RedactionSettings.model_validate_json(settings_json))


def _batches(raws: Iterable[RawConversation]) -> Iterator[_Batch]:
    batch: _Batch = []
    size = 0
    for raw in raws:
        batch.append(raw)
        size += sum(len(text.text) for text in texts_of(raw))
        if size >= _BATCH_CHARACTERS or len(batch) >= BATCH_CONVERSATIONS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
