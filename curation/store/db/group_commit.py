"""Lets several use cases on one thread share a write transaction, and so one wait for the disk."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from curation.errors import NotAllowed, NotFound
from curation.store.db.schema import Transaction


class GroupFailed(Exception):
    """The group was rolled back, or its commit was not confirmed. None of its results holds."""


class Group:
    """A shared transaction. It begins with the first write, and any failed write ends it."""

    def __init__(
        self, stack: ExitStack, begin: Callable[[], AbstractContextManager[Transaction]]
    ) -> None:
        self._stack, self._begin = stack, begin
        self._tx: Transaction | None = None
        self.has_failed = False

    @property
    def has_begun(self) -> bool:
        return self._tx is not None

    def reading(self) -> AbstractContextManager[Transaction]:
        # A read that is refused leaves nothing half done.
        return self._joined(harmless=(NotAllowed, NotFound))

    def writing(self) -> AbstractContextManager[Transaction]:
        return self._joined(harmless=())

    @contextmanager
    def _joined(self, harmless: tuple[type[Exception], ...]) -> Iterator[Transaction]:
        # SQLite may have rolled back by itself, and would then commit each further statement.
        if self.has_failed:
            raise GroupFailed
        try:
            if self._tx is None:
                self._tx = self._stack.enter_context(self._begin())
            yield self._tx
        except harmless:
            raise
        except BaseException:
            self.has_failed = True
            raise
