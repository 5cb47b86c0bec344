"""The two passes over log files: note every conversation, then read the chosen ones again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, islice
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from curation.errors import BadInput, Conflict
from curation.logs.accounting.account import Account
from curation.logs.files.locations import InputFile
from curation.logs.normalize.conversations import LightConversation
from curation.logs.options import ReadOptions
from curation.logs.parts import PART_SIZE, Part
from curation.logs.reader import open_account, plan_parts, read_again, read_light
from curation.logs.workers import usable_cores, worker_pool
from curation.model.conversation import Origin, RawConversation, Rejection
from curation.model.progress import ReportProgress
from curation.model.sampling import ReportRejection
from curation.sampling.catalog.identity import ERASED, check_source
from curation.sampling.catalog.rows import COLUMNS, FilePosition, PackedRows, ScanSettings
from curation.sampling.catalog.scan_worker import ScannedPart, ScanTask, scan_part

if TYPE_CHECKING:
    from curation.sampling.catalog.database import CatalogRow

# Below this, starting workers takes longer than the reading.
_WORTH_SHARING = 2 * PART_SIZE
_READ_AT_ONCE = 2_000
_ROW = np.dtype(list(COLUMNS.items()))
_MAY_BE_MISSING = ("id_hash", "subject_hash", "thread_hash", "lot")

P = TypeVar("P", FilePosition, "CatalogRow")


@dataclass(frozen=True)
class Logs:
    """Some files, how to read them, and the name of the system that wrote them.

    `against` are the files of a second log, whose runs are compared with these by their ids.
    """

    files: Sequence[InputFile]
    options: ReadOptions = field(default_factory=ReadOptions)
    source: str = ""
    against: Sequence[InputFile] = ()

    def __post_init__(self) -> None:
        check_source(self.source)
        if not self.files:
            raise BadInput("Name at least one log file.")

    def parts(self) -> list[Part]:
        files, against = (list(dict.fromkeys(each)) for each in (self.files, self.against))
        return plan_parts(files, self.options, against=against)


class Scan:
    """One scan of some logs. Creating it notes the files' fingerprints, to detect later changes.

    With `accounts_for_all`, the first pass counts in `account` the text that every record leaves
    out. That is too slow for a draw, which accounts for its sample as it reads it again.
    """

    def __init__(self, logs: Logs, *, accounts_for_all: bool = False) -> None:
        self.logs, self._accounts_for_all = logs, accounts_for_all
        self.rejected = 0
        # The catalog's rows for the records that the first pass could not read.
        self.rejected_rows: pa.Table | None = None
        self.erased_threads: set[int] = set()
        self._fingerprints = {file: file.fingerprint() for file in (*logs.files, *logs.against)}
        self._parts = logs.parts()
        self.account = open_account(self._parts)

    def first_pass(
        self, settings: ScanSettings, on_rejection: ReportRejection, progress: ReportProgress
    ) -> pa.Table:
        by_name = sorted(self._fingerprints, key=lambda file: file.name)
        numbers = {file: number for number, file in enumerate(by_name)}
        tasks = [
            ScanTask(n, numbers[part.files[0]], part, self._accounts_for_all)
            for n, part in enumerate(self._parts)
        ]
        tables, done, total = [], 0, sum(part.size for part in self._parts)
        rejected = []
        progress("Reading logs", done, total)
        results = _scan_all(settings, self.logs.source, tasks, progress)
        for scanned, task in zip(results, tasks, strict=True):
            tables.append(table_of(scanned.rows))
            rejected.append(table_of(scanned.rejected))
            self.rejected += len(scanned.left_out)
            self.erased_threads |= scanned.erased_threads
            if scanned.account:
                self.account.merge(scanned.account)
            for name, line, cause in scanned.left_out:
                on_rejection(Rejection(origin=Origin(file=name, line=line), cause=cause))
            done += task.part.size
            progress("Reading logs", done, total)
        rows = self._without_erased_threads(pa.concat_tables(tables), on_rejection)
        self.rejected_rows = pa.concat_tables(rejected).filter(~self._in_erased_threads())
        return rows

    def _in_erased_threads(self) -> pc.Expression:
        threads = pa.array(self.erased_threads, pa.uint64())
        return pc.field("thread_hash").isin(threads) & pc.field("subject_hash").is_null()

    def _without_erased_threads(self, rows: pa.Table, on_rejection: ReportRejection) -> pa.Table:
        """Reject the turns that name nobody in a thread whose only end user was erased."""
        if not self.erased_threads:
            return rows
        thread, is_unnamed = pc.field("thread_hash"), pc.field("subject_hash").is_null()
        suspect = thread.isin(pa.array(self.erased_threads, pa.uint64()))
        self.erased_threads -= set(rows.filter(suspect & ~is_unnamed)["thread_hash"].to_pylist())
        erased = self._in_erased_threads()
        for row in rows.filter(erased).select(["part", "line"]).to_pylist():
            self.rejected += 1
            origin = Origin(file=self._parts[row["part"]].files[0].name, line=row["line"])
            on_rejection(Rejection(origin=origin, cause=ERASED))
        return rows.filter(~erased)

    def read_again(
        self, rows: Iterable[P], *, to_store: bool = False
    ) -> Iterator[tuple[P, RawConversation]]:
        """Read these rows' conversations. The rows must be sorted by part and position."""
        account = self.account if to_store and not self._accounts_for_all else None
        for number, in_part in groupby(rows, key=lambda row: row.part):
            part = self._parts[number]
            yield from (_seek if part.lines else _skim)(part, in_part, account)

    def check_unchanged(self) -> None:
        for file, fingerprint in self._fingerprints.items():
            if file.fingerprint() != fingerprint:
                raise changed(file.name)


def changed(file_name: str) -> Conflict:
    return Conflict(f"{file_name} changed while it was being read. Run the command again.")


def _seek(
    part: Part, rows: Iterator[P], account: Account | None
) -> Iterator[tuple[P, RawConversation]]:
    while batch := list(islice(rows, _READ_AT_ONCE)):
        origins = [Origin(file="", line=row.line, position=row.position) for row in batch]
        yield from zip(batch, read_again(part, origins, account), strict=True)


def _skim(
    part: Part, rows: Iterator[P], account: Account | None
) -> Iterator[tuple[P, RawConversation]]:
    found = (each for each in read_light(part) if isinstance(each, LightConversation))
    for row in rows:
        light = next((each for each in found if each.position == row.position), None)
        if light is None:
            raise changed(part.files[0].name)
        if account:
            account.add(light.draft)
        yield row, light.to_raw()


def _scan_all(
    settings: ScanSettings, source: str, tasks: Sequence[ScanTask], progress: ReportProgress
) -> Iterator[ScannedPart]:
    workers = min(usable_cores(), len(tasks))
    is_small = sum(task.part.size for task in tasks) < _WORTH_SHARING
    # An upload would be copied whole to a worker with each of its parts.
    has_uploads = any(file.data is not None for task in tasks for file in task.part.files)
    if workers < 2 or is_small or has_uploads:
        yield from (scan_part(settings, source, task, progress) for task in tasks)
        return
    with worker_pool(workers) as pool:
        yield from pool.map(partial(scan_part, settings, source), tasks)


def table_of(packed: PackedRows) -> pa.Table:
    rows = np.frombuffer(packed.data, _ROW)
    columns = {name: pa.array(rows[name], mask=_missing(name, rows[name])) for name in COLUMNS}
    models = pa.array(list(packed.models), pa.string())
    return pa.table(columns | {"model": pa.DictionaryArray.from_arrays(columns["model"], models)})


def _missing(name: str, values: npt.NDArray[np.generic]) -> npt.NDArray[np.bool_] | None:
    if COLUMNS[name] == "d":
        return np.asarray(np.isnan(values))
    if name == "model":
        return np.asarray(values == -1)
    return np.asarray(values == 0) if name in _MAY_BE_MISSING else None
