"""What erasure needs of imports, draws and flags: keep erased text out, and clear the catalog."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from curation.sampling.catalog_files import CatalogFiles
from curation.sampling.identity import source_id_hash
from curation.store.conversations import provenance_of
from curation.store.refusals import add_refusals, all_refusals
from curation.store.schema import Transaction
from curation.workspace.context import Context


def refuse_conversations(context: Context, tx: Transaction, ids: Iterable[str]) -> None:
    """Refuse their ids and their messages from now on. Call it while they are still stored.

    The stored id counts too, which keeps out the redacted text of an earlier `logs export`.
    """
    hashes = (
        each
        for name, known in provenance_of(tx, ids).items()
        for each in (known.source_id_hash, known.content_hash, source_id_hash(context.key, name))
    )
    add_refusals(tx, hashes)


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
