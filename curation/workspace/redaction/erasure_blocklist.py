"""What erasure needs of imports, draws and flags: keep erased text out, and clear the catalog."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime

from curation.sampling.catalog.erasure_blocklist import blocked_thread_hash
from curation.sampling.catalog.files import CatalogFiles
from curation.store.privacy.erasure_blocklist import add_to_blocklist, read_blocklist
from curation.workspace.core.context import Context


def block_threads(context: Context, threads: Collection[int]) -> None:
    """An erased end user's new threads, whose later turns may come in another log."""
    if threads:
        with context.database.writing() as tx:
            add_to_blocklist(tx, map(blocked_thread_hash, threads))


def clear_catalog(context: Context, *, before: datetime | None = None) -> int:
    """Remove all that is refused, and all that is older than `before`. Says how many."""
    # As the only writer: of two that rewrote one file, the later would bring the other's rows back.
    with context.database.writing() as tx:
        return CatalogFiles(context.folder).forget(read_blocklist(tx), before)


@contextmanager
def erasures_kept_out(context: Context, refused: frozenset[str]) -> Iterator[None]:
    """Around work that adds to the catalog, and knew only of these refusals when it began."""
    yield
    with context.database.reading() as tx:
        erased_meanwhile = read_blocklist(tx) - refused
    if erased_meanwhile:
        clear_catalog(context)
