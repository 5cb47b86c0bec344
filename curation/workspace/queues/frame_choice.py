"""Finding out, while a queue is drawn, whether what it is drawn from is fair."""

from dataclasses import replace

from curation.model.counted_labels import labels_count_in
from curation.model.queue import LeftOut, Queue
from curation.model.sampling import Filters
from curation.sampling.catalog.database import Catalog
from curation.sampling.catalog.files import CatalogFiles
from curation.store.db.schema import Transaction
from curation.store.queues.records import all_queues, count_items, samples_of
from curation.store.queues.samples import ids_stored_outside_imports, reviewed_ids, stored_ids
from curation.workspace.conversations.populations import (
    Population,
    StoredPopulation,
    keys_of,
    not_among,
)
from curation.workspace.core.context import Context
from curation.workspace.queues.sample_request import SampleRequest
from curation.workspace.queues.sampling_frames import filters_behind, why_no_population

_NO_PERIOD = {"since": None, "until": None, "unreviewed": False}


def with_frame(
    context: Context, so_far: SampleRequest, population: Population, files: CatalogFiles
) -> SampleRequest:
    """For a random or stratified draw, before the reviewed conversations are left out.

    Where the imported conversations can fill the queue, the other stored ones are left out.
    """
    # A top-up answers only for what is new to the queue.
    for name in so_far.recipe.populations:
        population.catalog.leave_out(files.population(name))
    if isinstance(population, StoredPopulation):
        so_far = _stored_frame(context, so_far, population, files)
    else:
        so_far = replace(so_far, frame="files")
    so_far = replace(so_far, left_out=_left_out(population, so_far.plan.filters))
    if so_far.plan.filters.unreviewed and _was_picked_over(context, so_far, population.catalog):
        return replace(so_far, frame="leftovers")
    return so_far


def _left_out(population: Population, filters: Filters) -> LeftOut | None:
    catalog, rejected = population.catalog, population.unreadable
    sql = "select count(*), count(seconds) from catalog anti join left_out using (key)"
    [(read, timed)] = catalog.query(sql)
    untimed = read - timed if filters.since or filters.until else 0
    if not (rejected or untimed):
        return None
    # A top-up meets earlier draws' rejected records again, so they are held against all records.
    return LeftOut(read=catalog.records + rejected, rejected=rejected, untimed=untimed)


def _stored_frame(
    context: Context, so_far: SampleRequest, population: StoredPopulation, files: CatalogFiles
) -> SampleRequest:
    catalog = population.catalog
    unnoted = not_among(context, population.ids, files.imported())
    with context.database.reading() as tx:
        # Imports by earlier releases noted nothing in the catalog, but the audit trail shows them.
        picked = unnoted & set(ids_stored_outside_imports(tx, so_far.recipe.source))
    if not catalog.count_among(keys_of(context, picked)):
        return replace(so_far, frame="imports")
    # Only a noted import includes those of its conversations that a queue had stored first.
    # Without them, the rest of an import would look better than it is.
    others, members = keys_of(context, unnoted), catalog.count()
    stays_fair = so_far.draws and so_far.draws[0].frame != "mixed"
    if stays_fair or members - catalog.count_among(others) >= so_far.size.of(members):
        catalog.leave_out(others)
        return replace(so_far, frame="imports", not_imported=members - catalog.count())
    with context.database.reading() as tx:
        sample = None if so_far.draws else _sample_of_exactly(tx, population.ids)
    return replace(so_far, frame="sample" if sample else "mixed", sample=sample)


def _sample_of_exactly(tx: Transaction, ids: list[str]) -> str | None:
    """A random sample of one random queue is as fair as that queue."""
    for queue in all_queues(tx):
        same = count_items(tx, queue) == len(ids) and stored_ids(tx, queue=queue) == ids
        if same and _is_plain(tx, queue, Filters()) and len(samples_of(tx, queue)[-1].strata) == 1:
            return queue.name
    return None


def _was_picked_over(context: Context, so_far: SampleRequest, catalog: Catalog) -> bool:
    """Whether any member was reviewed in a queue that favoured some conversations over others."""
    with context.database.reading() as tx:
        favouring = [q for q in all_queues(tx) if not _is_plain(tx, q, so_far.plan.filters)]
        # A practice queue replays what was reviewed elsewhere.
        reviewed = set(reviewed_ids(tx, [q for q in favouring if labels_count_in(q)]))
    return catalog.count_among(keys_of(context, reviewed - set(so_far.ids))) > 0


def _is_plain(tx: Transaction, queue: Queue, within: Filters) -> bool:
    """A simple random sample, whose only filters are a period or those of `within`."""
    draws = samples_of(tx, queue)
    if why_no_population(tx, queue, draws) or draws[-1].strategy != "random":
        return False
    allowed = Filters(), within.model_copy(update=_NO_PERIOD)
    return all(each.model_copy(update=_NO_PERIOD) in allowed for each in filters_behind(tx, draws))
