"""Keeps a computed result in the process until a table that it was read from is written.

    @kept(most=8)
    def _counts(tx: Transaction, queue: str) -> Counts: ...

The function may depend only on its arguments and on what it reads through `tx`. Whatever comes
from a file, the clock or the acting person is read by the use case and passed in. Results are
shared between threads, so nobody may change one.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import sqlalchemy as sa

from curation.store.db.schema import Transaction
from curation.store.db.table_versions import read_versions

P = ParamSpec("P")
R = TypeVar("R")
Versions = Mapping[str, int]

_OPTION = "kept_results"
_WORD = re.compile(r"\w+")


def kept(
    *, most: int
) -> Callable[[Callable[Concatenate[Transaction, P], R]], Callable[Concatenate[Transaction, P], R]]:
    """Keep the `most` results that were used last. Arguments are compared with `==`.

    An error is not kept. Inside a write, nothing is kept and nothing kept is used.
    """

    def decorate(
        compute: Callable[Concatenate[Transaction, P], R],
    ) -> Callable[Concatenate[Transaction, P], R]:
        @wraps(compute)
        def recall(tx: Transaction, /, *args: P.args, **kwargs: P.kwargs) -> R:
            reading: _Reading | None = tx.get_execution_options().get(_OPTION)
            if reading is None:
                return compute(tx, *args, **kwargs)
            call = _Call(compute, (args, kwargs))
            return cast(R, reading.result(tx, call, lambda: compute(tx, *args, **kwargs), most))

        return recall

    return decorate


@dataclass(frozen=True)
class _Call:
    function: object
    arguments: object


@dataclass(frozen=True, eq=False)
class _Result:
    arguments: object
    value: object
    read_at: Versions

    def holds_at(self, versions: Versions) -> bool:
        return self.read_at.items() <= versions.items()


class KeptResults:
    """One database's results, for each function with the last used at the end."""

    def __init__(self) -> None:
        self._results = defaultdict[object, list[_Result]](list)
        self._turns = defaultdict[object, threading.RLock](threading.RLock)
        self._lock = threading.Lock()

    def offer_to(self, tx: Transaction) -> None:
        """Let a read transaction use and add results. It must see one state from start to end."""
        tx.execution_options(**{_OPTION: _Reading(self)})

    def find(self, call: _Call, versions: Versions) -> _Result | None:
        with self._lock:
            results = self._results[call.function]
            for each in results:
                if each.holds_at(versions) and each.arguments == call.arguments:
                    results.remove(each)
                    results.append(each)
                    return each
        return None

    def add(self, call: _Call, result: _Result, most: int) -> None:
        with self._lock:
            self._results[call.function] = [*self._results[call.function], result][-most:]

    def drop_outdated(self, versions: Versions) -> None:
        """Drop those of every function, so that erased text does not linger in memory either."""
        with self._lock:
            for results in self._results.values():
                results[:] = [each for each in results if each.holds_at(versions)]

    def turn_of(self, call: _Call) -> threading.RLock:
        with self._lock:
            return self._turns[call.function]


@dataclass
class _Reading:
    """One read transaction. `in_progress` has the tables read by each unfinished computation."""

    kept: KeptResults
    versions: Versions = field(default_factory=dict)
    in_progress: list[set[str]] = field(default_factory=list)

    def result(self, tx: Transaction, call: _Call, compute: Callable[[], object], most: int) -> Any:
        if not self.versions:
            self.versions = read_versions(tx)
            self.kept.drop_outdated(self.versions)
        if not (result := self.kept.find(call, self.versions)):
            # People who open one screen together wait for one computation.
            with self.kept.turn_of(call):
                if not (result := self.kept.find(call, self.versions)):
                    with self._tables_read(tx) as tables:
                        value = compute()
                    result = _Result(call.arguments, value, {t: self.versions[t] for t in tables})
                    self.kept.add(call, result, most)
        for outer in self.in_progress:
            outer.update(result.read_at)
        return result.value

    @contextmanager
    def _tables_read(self, tx: Transaction) -> Iterator[set[str]]:
        """Note each word of a query that names a table. One too many only costs a computation."""
        tables = set[str]()

        def note(_connection: object, _cursor: object, statement: str, *_: object) -> None:
            tables.update(self.versions.keys() & _WORD.findall(statement))

        sa.event.listen(tx, "before_cursor_execute", note)
        self.in_progress.append(tables)
        try:
            yield tables
        finally:
            self.in_progress.pop()
            sa.event.remove(tx, "before_cursor_execute", note)
