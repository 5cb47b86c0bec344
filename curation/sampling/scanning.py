"""The two passes over log files: note every conversation, then read the chosen ones again."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple, Protocol, TypeVar

import pyarrow as pa

from curation.errors import BadInput, Conflict, Unavailable
from curation.logs.files import InputFile
from curation.logs.options import ReadOptions
from curation.logs.parts import PART_SIZE
from curation.logs.reading import Part, plan_parts, read_again, read_part
from curation.model.conversation import Origin, RawConversation, Rejection
from curation.model.progress import ReportProgress, unreported
from curation.model.sampling import ReportRejection
from curation.sampling.catalog_rows import SCHEMA, Sighting, Survey, table_of
from curation.sampling.identity import ERASED, check_source, erasable_hashes, identify

# Below this, starting workers takes longer than the reading.
_WORTH_SHARING = 2 * PART_SIZE
_READ_AT_ONCE = 2_000


class Placed(Protocol):
    @property
    def part(self) -> int: ...
    @property
    def line(self) -> int: ...
    @property
    def position(self) -> int: ...


P = TypeVar("P", bound=Placed)


@dataclass(frozen=True)
class Logs:
    """Some files, how to read them, and the name of the system that wrote them."""

    files: Sequence[InputFile]
    options: ReadOptions = field(default_factory=ReadOptions)
    source: str = ""

    def __post_init__(self) -> None:
        check_source(self.source)
        if not self.files:
            raise BadInput("Name at least one log file.")


class _Task(NamedTuple):
    number: int
    file: int
    part: Part


class Scan:
    """Making one fixes what the files hold. `first_pass` then reads them."""

    def __init__(self, logs: Logs) -> None:
        self.logs = logs
        self.rejected = 0
        self._fingerprints = {file: file.fingerprint() for file in logs.files}
        self._parts = plan_parts(list(self._fingerprints), logs.options)

    def first_pass(
        self, survey: Survey, on_rejection: ReportRejection, progress: ReportProgress
    ) -> pa.Table:
        by_name = sorted(self._fingerprints, key=lambda file: file.name)
        numbers = {file: number for number, file in enumerate(by_name)}
        tasks = [_Task(n, numbers[part.files[0]], part) for n, part in enumerate(self._parts)]
        tables, done, total = [SCHEMA.empty_table()], 0, sum(part.size for part in self._parts)
        progress("Reading logs", done, total)
        results = _survey_all(survey, self.logs.source, tasks, progress)
        for (table, rejections), task in zip(results, tasks, strict=True):
            tables.append(table)
            self.rejected += len(rejections)
            for file, line, cause in rejections:
                on_rejection(Rejection(origin=Origin(file=file, line=line), cause=cause))
            done += task.part.size
            progress("Reading logs", done, total)
        return pa.concat_tables(tables)

    def read_again(self, rows: Iterable[P]) -> Iterator[tuple[P, RawConversation]]:
        """The rows must come in the order of their parts and positions."""
        for number, in_part in groupby(rows, key=lambda row: row.part):
            part = self._parts[number]
            yield from (_seek if part.lines else _skim)(part, in_part)

    def check_unchanged(self) -> None:
        for file, fingerprint in self._fingerprints.items():
            if file.fingerprint() != fingerprint:
                raise changed(file.name)


def changed(file_name: str) -> Conflict:
    return Conflict(f"{file_name} changed while it was being read. Run the command again.")


def _seek(part: Part, rows: Iterator[P]) -> Iterator[tuple[P, RawConversation]]:
    while batch := list(islice(rows, _READ_AT_ONCE)):
        origins = [Origin(file="", line=row.line, position=row.position) for row in batch]
        yield from zip(batch, read_again(part, origins), strict=True)


def _skim(part: Part, rows: Iterator[P]) -> Iterator[tuple[P, RawConversation]]:
    raws = (each for each in read_part(part) if isinstance(each, RawConversation))
    for row in rows:
        raw = next((each for each in raws if each.origin.position == row.position), None)
        if raw is None:
            raise changed(part.files[0].name)
        yield row, raw


_Surveyed = tuple[pa.Table, list[tuple[str, int, str]]]


def _survey_all(
    survey: Survey, source: str, tasks: Sequence[_Task], progress: ReportProgress
) -> Iterator[_Surveyed]:
    workers = min(_usable_cores(), len(tasks))
    is_small = sum(task.part.size for task in tasks) < _WORTH_SHARING
    # An upload would be copied whole to a worker with each of its parts.
    has_uploads = any(file.data is not None for task in tasks for file in task.part.files)
    if workers < 2 or is_small or has_uploads:
        yield from (_survey_part(survey, source, task, progress) for task in tasks)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from pool.map(partial(_survey_part, survey, source), tasks)
    except BrokenExecutor:
        raise Unavailable(
            "A worker stopped while reading the logs, perhaps for lack of memory. Run the command "
            'again. In a script of your own, put the call under `if __name__ == "__main__":`.'
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _survey_part(
    survey: Survey, source: str, task: _Task, progress: ReportProgress = unreported
) -> _Surveyed:
    rejections = []

    def sightings() -> Iterator[Sighting]:
        for count, found in enumerate(read_part(task.part), 1):
            origin = found.origin
            if count % 20_000 == 0 and not task.part.lines:  # Its bytes tell nothing until its end.
                progress("Conversations read", count, None)
            if isinstance(found, Rejection):
                rejections.append((origin.file, origin.line, found.cause))
                continue
            identity = identify(survey.key, source, found)
            if not survey.refused or survey.refused.isdisjoint(erasable_hashes(identity)):
                yield (task.number, task.file, origin.line, origin.position), identity, found
            else:
                rejections.append((origin.file, origin.line, ERASED))

    return table_of(survey, sightings()), rejections


def _start_worker() -> None:
    # Ctrl-C is the parent's to answer, and no worker may outlive it with raw text in memory.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_stop_with_parent, daemon=True).start()


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
