"""Decides, while a queue is sampled, what its sampling frame is and whether that is fair."""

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
    context: Context, request: SampleRequest, population: Population, files: CatalogFiles
) -> SampleRequest:
    """Set the frame of a random or stratified sample, before reviewed conversations are left out.

    If the imported conversations can fill the queue, the other stored ones are left out.
    """
    # A top-up's frame covers only what is new to the queue.
    for name in request.recipe.populations:
        population.catalog.leave_out(files.population(name))
    if isinstance(population, StoredPopulation):
        request = _stored_frame(context, request, population, files)
    else:
        request = replace(request, frame="files")
    request = replace(request, left_out=_left_out(population, request.plan.filters))
    if request.plan.filters.unreviewed and _was_picked_over(context, request, population.catalog):
        return replace(request, frame="leftovers")
    return request


def _left_out(population: Population, filters: Filters) -> LeftOut | None:
    catalog, rejected = population.catalog, population.unreadable
    sql = "select count(*), count(seconds) from catalog anti join left_out using (key)"
    [(read, timed)] = catalog.query(sql)
    untimed = read - timed if filters.since or filters.until else 0
    if not (rejected or untimed):
        return None
    # A top-up reads earlier rejected records again, so they are compared with all records.
    return LeftOut(read=catalog.records + rejected, rejected=rejected, untimed=untimed)


def _stored_frame(
    context: Context, request: SampleRequest, population: StoredPopulation, files: CatalogFiles
) -> SampleRequest:
    catalog = population.catalog
    unnoted = not_among(context, population.ids, files.imported())
    with context.database.reading() as tx:
        # Imports by earlier releases noted nothing in the catalog, but the audit trail shows them.
        picked = unnoted & set(ids_stored_outside_imports(tx, request.recipe.source))
    if not catalog.count_among(keys_of(context, picked)):
        return replace(request, frame="imports")
    # Only an import that the catalog noted includes the conversations that a queue stored first.
    # Without those, the rest of an import would look better than it is.
    others, members = keys_of(context, unnoted), catalog.count()
    stays_fair = request.samples and request.samples[0].frame != "mixed"
    if stays_fair or members - catalog.count_among(others) >= request.size.of(members):
        catalog.leave_out(others)
        return replace(request, frame="imports", not_imported=members - catalog.count())
    with context.database.reading() as tx:
        queue = None if request.samples else _sample_of_exactly(tx, population.ids)
    return replace(request, frame="sample" if queue else "mixed", frame_queue=queue)


def _sample_of_exactly(tx: Transaction, ids: list[str]) -> str | None:
    """Find a random queue that holds exactly these ids. A random sample of it is fair too."""
    for queue in all_queues(tx):
        same = count_items(tx, queue) == len(ids) and stored_ids(tx, queue=queue) == ids
        if same and _is_plain(tx, queue, Filters()) and len(samples_of(tx, queue)[-1].strata) == 1:
            return queue.name
    return None


def _was_picked_over(context: Context, request: SampleRequest, catalog: Catalog) -> bool:
    """Whether any member was reviewed in a queue that favoured some conversations over others."""
    with context.database.reading() as tx:
        favouring = [q for q in all_queues(tx) if not _is_plain(tx, q, request.plan.filters)]
        # A practice queue replays what was reviewed elsewhere.
        reviewed = set(reviewed_ids(tx, [q for q in favouring if labels_count_in(q)]))
    return catalog.count_among(keys_of(context, reviewed - set(request.ids))) > 0


def _is_plain(tx: Transaction, queue: Queue, within: Filters) -> bool:
    """Whether it is a simple random sample, filtered only by a period or as `within` is."""
    samples = samples_of(tx, queue)
    if why_no_population(tx, queue, samples) or samples[-1].strategy != "random":
        return False
    allowed = Filters(), within.model_copy(update=_NO_PERIOD)
    return all(
        each.model_copy(update=_NO_PERIOD) in allowed for each in filters_behind(tx, samples)
    )
