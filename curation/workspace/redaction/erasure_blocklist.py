"""What erasure needs of imports, draws and flags: keep erased text out, and clear the catalog."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime

from curation.sampling.catalog.erasure_blocklist import thread_refusal
from curation.sampling.catalog.files import CatalogFiles
from curation.store.privacy.erasure_blocklist import add_refusals, all_refusals
from curation.workspace.core.context import Context


def refuse_threads(context: Context, threads: Collection[int]) -> None:
    """An erased end user's new threads, whose later turns may come in another log."""
    if threads:
        with context.database.writing() as tx:
            add_refusals(tx, map(thread_refusal, threads))


def clear_catalog(context: Context, *, before: datetime | None = None) -> int:
    """Remove all that is refused, and all that is older than `before`. Says how many."""
    # As the only writer: of two that rewrote one file, the later would bring the other's rows back.
    with context.database.writing() as tx:
        return CatalogFiles(context.folder).forget(all_refusals(tx), before)


@contextmanager
def erasures_kept_out(context: Context, refused: frozenset[str]) -> Iterator[None]:
    """Around work that adds to the catalog, and knew only of these refusals when it began."""
    yield
    with context.database.reading() as tx:
        erased_meanwhile = all_refusals(tx) - refused
    if erased_meanwhile:
        clear_catalog(context)
