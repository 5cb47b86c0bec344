"""Keeps erased conversations out of the catalog, by the erasure blocklist."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime

from curation.sampling.catalog.erasure_blocklist import blocked_thread_hash
from curation.sampling.catalog.files import CatalogFiles
from curation.store.privacy.erasure_blocklist import add_to_blocklist, read_blocklist
from curation.workspace.core.context import Context


def block_threads(context: Context, threads: Collection[int]) -> None:
    """Block an erased end user's new threads, since later turns may come in another log."""
    if threads:
        with context.database.writing() as tx:
            add_to_blocklist(tx, map(blocked_thread_hash, threads))


def clear_catalog(context: Context, *, before: datetime | None = None) -> int:
    """Remove the blocked rows and those older than `before`, and return how many there were."""
    # The write lock stops two processes from rewriting one file and undoing each other's work.
    with context.database.writing() as tx:
        return CatalogFiles(context.folder).forget(read_blocklist(tx), before)


@contextmanager
def erasures_kept_out(context: Context, refused: frozenset[str]) -> Iterator[None]:
    """Wrap work that adds to the catalog, and then remove whatever was erased while it ran."""
    yield
    with context.database.reading() as tx:
        erased_meanwhile = read_blocklist(tx) - refused
    if erased_meanwhile:
        clear_catalog(context)
