"""Drawing a queue, and topping it up."""

import secrets
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from curation.errors import BadInput, Conflict
from curation.logs.field_lists import field_names
from curation.logs.options import ReadOptions
from curation.model.progress import ReportProgress, unreported
from curation.model.queue import Queue, QueuePlan
from curation.model.sampling import (
    Recipe,
    ReportRejection,
    SamplePlan,
    SampleResult,
    Size,
    ignore_rejection,
)
from curation.sampling.catalog.files import CatalogFiles
from curation.sampling.catalog.rows import NO_STRATUM, ScanSettings
from curation.sampling.catalog.scan import Logs
from curation.sampling.strategies.plans import check_sample_plan
from curation.store.access.people import register_person
from curation.store.db.schema import Transaction
from curation.store.queues.records import add_items, add_sample, get_queue, items_of, samples_of
from curation.store.queues.samples import reviewed_ids
from curation.workspace.conversations.populations import (
    LogPopulation,
    Population,
    StoredPopulation,
    keys_of,
    scan_settings,
)
from curation.workspace.core.context import Context, needs
from curation.workspace.queues.frame_choice import with_frame
from curation.workspace.queues.new_queue import NewQueue, plan_queue, store_queue
from curation.workspace.queues.random_samples import RandomSampler
from curation.workspace.queues.sample_request import Sampler, SampleRequest
from curation.workspace.queues.verdict_samples import VerdictSampler
from curation.workspace.redaction.erasure_blocklist import erasures_kept_out


@needs("curator")
def create_queue(
    context: Context,
    queue: QueuePlan,
    plan: SamplePlan,
    logs: Logs | None = None,
    *,
    source: str = "",
    on_rejection: ReportRejection = ignore_rejection,
    progress: ReportProgress = unreported,
) -> SampleResult:
    """Draw from log files, or else from the stored conversations, or those of one `source`."""
    check_sample_plan(plan, from_files=logs is not None)
    if source and plan.strategy == "by-verdict":
        raise BadInput("--by-verdict draws from its whole pool, so it takes no --source.")
    if plan.seed is None:
        # A fixed seed would favour, among stored conversations, those that it drew before.
        plan = plan.model_copy(update={"seed": secrets.randbelow(1_000_000)})
    new = _planned(context, queue, plan)
    recipe = Recipe(plan=plan, source=logs.source if logs else source, reading=_reading(logs))
    so_far = SampleRequest(recipe, new.rubric)
    return _fill(
        context, so_far, logs, lambda tx: store_queue(context, tx, new), on_rejection, progress
    )


@needs("curator")
def top_up_queue(
    context: Context,
    name: str,
    logs: Logs | None = None,
    *,
    size: Size | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    on_rejection: ReportRejection = ignore_rejection,
    progress: ReportProgress = unreported,
) -> SampleResult:
    """Run a queue's draw again, on what it has not drawn from before.

    With a `size`, what the new conversations cannot supply comes from the earlier ones.
    """
    with context.database.reading() as tx:
        queue = get_queue(tx, name)
        so_far = _so_far(tx, queue)
    recipe = so_far.recipe
    period = {bound: time for bound, time in [("since", since), ("until", until)] if time}
    filters = recipe.plan.filters.model_copy(update=period)
    plan = recipe.plan.model_copy(update={"filters": filters})
    check_sample_plan(plan, from_files=logs is not None)
    if logs is None and recipe.reading is not None:
        raise BadInput(f"'{queue.name}' was drawn from log files. Name the files to draw from.")
    so_far = replace(so_far, recipe=recipe.model_copy(update={"plan": plan}), more=size)

    def same_queue(tx: Transaction) -> Queue:
        if _so_far(tx, get_queue(tx, name)).draws != so_far.draws:
            raise Conflict(f"Someone else topped up '{queue.name}' meanwhile. Run this again.")
        return queue

    logs = logs and logs_as_before(logs, recipe)
    return _fill(context, so_far, logs, same_queue, on_rejection, progress)


@needs("curator")
def recipe_of(context: Context, name: str) -> Recipe:
    """How a queue was drawn. Raises `Conflict` for one that cannot be topped up."""
    with context.database.reading() as tx:
        return _so_far(tx, get_queue(tx, name)).recipe


def logs_as_before(logs: Logs, recipe: Recipe) -> Logs:
    """A top-up reads its files as the first draw did, but for the options that it gives."""
    given = {name: value for name, value in asdict(logs.options).items() if value}
    options: dict[str, Any] = (recipe.reading or {}) | given
    return Logs(logs.files, ReadOptions(**options), logs.source or recipe.source)


def _planned(context: Context, queue: QueuePlan, plan: SamplePlan) -> NewQueue:
    """A queue drawn from a pool asks what the pool asks, unless it is told otherwise."""
    new = plan_queue(context, queue)
    if plan.pool is None:
        return new
    with context.database.reading() as tx:
        pool = get_queue(tx, plan.pool)
    if "scope" not in queue.model_fields_set:
        new = replace(new, plan=queue.model_copy(update={"scope": pool.scope}))
    return new if "rubric" in queue.model_fields_set else replace(new, rubric=pool.rubric.rubric)


def _reading(logs: Logs | None) -> dict[str, Any] | None:
    return None if logs is None else asdict(logs.options)


def _so_far(tx: Transaction, queue: Queue) -> SampleRequest:
    draws = samples_of(tx, queue)
    if not draws or "recipe" not in draws[-1].settings:
        raise Conflict(f"'{queue.name}' was not drawn from logs, so it cannot be topped up.")
    if queue.closed_at:
        raise Conflict(f"'{queue.name}' is closed. Reopen it first: `goldsift queue reopen`.")
    recipe = Recipe.model_validate(draws[-1].settings["recipe"])
    return SampleRequest(recipe, queue.rubric.rubric, draws, items_of(tx, queue))


def _fill(
    context: Context,
    so_far: SampleRequest,
    logs: Logs | None,
    queue_in: Callable[[Transaction], Queue],
    on_rejection: ReportRejection,
    progress: ReportProgress,
) -> SampleResult:
    if so_far.plan.strategy == "by-verdict":
        return _write(context, VerdictSampler(context, so_far), queue_in)
    survey = scan_settings(context, so_far.plan.filters, so_far.plan.by)
    population = _population(context, so_far, survey, logs, on_rejection, progress)
    files = CatalogFiles(context.folder)
    with (
        closing(population.catalog),
        erasures_kept_out(context, survey.refused),
        files.undone_on_failure(),
    ):
        if at_random := so_far.plan.strategy in ("random", "stratified"):
            so_far = with_frame(context, so_far, population, files)
        _narrow(context, population, so_far, survey)
        filling: Sampler
        if at_random:
            filling = RandomSampler(context, so_far, population, files)
        else:
            # scikit-learn takes a second to import.
            from curation.workspace.queues.targeted_samples import TargetedSampler

            filling = TargetedSampler(context, so_far, population, files, progress)
        return _write(context, filling, queue_in).model_copy(
            update={"rejected": population.rejected, "not_imported": so_far.not_imported}
        )


def _write(
    context: Context, filling: Sampler, queue_in: Callable[[Transaction], Queue]
) -> SampleResult:
    with context.database.writing() as tx:
        queue = queue_in(tx)
        draw, items = filling.finish(tx, queue)
        if items:
            add_sample(tx, queue, draw, by=register_person(tx, context.actor), at=context.now())
            add_items(tx, queue, items)
        elif not samples_of(tx, queue):
            raise BadInput("None of the drawn conversations could be stored, so no queue was made.")
    return SampleResult(
        queue=queue.name,
        added=len(items),
        population=draw.population,
        seed=draw.seed,
        representative=draw.representative,
    )


def _population(
    context: Context,
    so_far: SampleRequest,
    survey: ScanSettings,
    logs: Logs | None,
    on_rejection: ReportRejection,
    progress: ReportProgress,
) -> Population:
    plan = so_far.plan
    if logs:
        return LogPopulation(context, logs, survey, on_rejection, progress)
    with context.database.reading() as tx:
        pool = get_queue(tx, plan.pool) if plan.pool else None
    return StoredPopulation(context, survey, progress, source=so_far.recipe.source, pool=pool)


def _narrow(
    context: Context, population: Population, so_far: SampleRequest, survey: ScanSettings
) -> None:
    """Leave out what was reviewed, if asked. A first draw must be left something to draw from."""
    catalog, plan = population.catalog, so_far.plan
    passing = catalog.count()
    if plan.filters.unreviewed:
        with context.database.reading() as tx:
            reviewed = reviewed_ids(tx)
        catalog.leave_out(keys_of(context, reviewed))
    if so_far.draws:
        return
    if not catalog.records:
        raise BadInput(population.when_empty)
    if not passing:
        fields = _metadata_fields(population)
        raise BadInput(f"No conversation passes the filters. {fields}")
    if not catalog.count():
        raise BadInput("All of these conversations have been reviewed already.")
    # A mistyped field would otherwise make one stratum of all, or exclude nothing by `!=`.
    lacking = catalog.fields_lacking(survey.named_fields)
    if lacking or (plan.by and list(catalog.strata()) == [NO_STRATUM]):
        name, fields = (lacking or plan.by)[0], _metadata_fields(population)
        raise BadInput(f"No conversation has '{name}' in its metadata. {fields}")


def _metadata_fields(population: Population) -> str:
    some = [each for _, each in population.read(population.catalog.first_rows(50))]
    names = field_names([each.metadata for each in some])
    fields = f"Their metadata has: {', '.join(names)}." if names else "They have no metadata."
    return fields if any(each.timestamp for each in some) else f"{fields} They have no times."
