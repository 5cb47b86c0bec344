"""Which population a queue stands for, or why it stands for none.

A random draw is only as fair as what it draws from, which is its sampling frame. Log files and
whole imports are fair frames. What earlier queues and flags happened to store is not.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain

from curation.model.plurals import counted
from curation.model.queue import Frame, Queue, Sample
from curation.model.sampling import Condition, Filters, Recipe
from curation.sampling.catalog.filters import value_sought
from curation.store.db.schema import Transaction
from curation.store.queues.records import get_queue, sample_times, samples_of
from curation.store.queues.samples import ids_stored_outside_imports, some_metadata

_AGAIN = "Draw a new queue from the log files, or `goldsift import` them and draw again."
_GAPS: dict[Frame, str] = {
    "mixed": (
        "was drawn from stored conversations that did not all come from an import. Queues and "
        f"flags store what they pick, which is no fair sample of your traffic. {_AGAIN}"
    ),
    "leftovers": (
        "was drawn from the conversations that nobody had reviewed, and nothing shows that the "
        "reviewed ones were a plain random sample. What is left may be better or worse than your "
        "traffic. Draw a new queue without leaving out what has been reviewed."
    ),
}
_ORIGINS: dict[Frame, str] = {"files": "in the log files", "imports": "that were imported"}
_MOST_LEFT_OUT = 0.05


def why_no_population(tx: Transaction, queue: Queue, draws: Sequence[Sample]) -> str | None:
    """`draws` are the queue's own, oldest first. Every one of them must have been fair."""
    if queue.kind != "sample" or not draws or not draws[-1].representative:
        return (
            f"The queue '{queue.name}' is not a random sample, so its shares say nothing about "
            "all your traffic. Draw a random queue for that."
        )
    if pool := _pool(tx, draws):
        return why_no_population(tx, *pool)
    gaps = (_GAPS[frame] for frame, _, _ in _frames(tx, queue, draws) if frame in _GAPS)
    every = chain(gaps, filter(None, map(_too_many_left_out, draws)))
    return next((f"The queue '{queue.name}' {gap}" for gap in every), None)


def filters_behind(tx: Transaction, draws: Sequence[Sample]) -> list[Filters]:
    """Those of each draw, or of the pool's draws for a queue that was drawn by verdict."""
    pool = _pool(tx, draws)
    return filters_behind(tx, pool[1]) if pool else [recipe_in(d).plan.filters for d in draws]


def population_named(tx: Transaction, key: bytes, queue: Queue) -> str | None:
    """Such as `the 412 conversations in the log files, where model = m1`. None if there is none."""
    draws = samples_of(tx, queue)
    return None if why_no_population(tx, queue, draws) else _named(tx, key, queue, draws)


def recipe_in(draw: Sample) -> Recipe:
    """A draw that kept no recipe had no filters either."""
    plain = {"plan": {"size": {"amount": 1}}, "reading": {}}
    return Recipe.model_validate(draw.settings.get("recipe", plain))


def _too_many_left_out(draw: Sample) -> str | None:
    """Failed requests are the likeliest records to lack messages or a time."""
    left_out = draw.left_out
    if left_out.rejected + left_out.untimed <= max(1, _MOST_LEFT_OUT * left_out.read):
        return None
    return (
        f"was drawn without {_missing([draw])}, of {left_out.read:,} that were read. That is too "
        "many for the rest to speak for. Mend them or take them out of the logs, and draw again."
    )


def _missing(draws: Sequence[Sample]) -> str:
    rejected = sum(each.left_out.rejected for each in draws)
    untimed = sum(each.left_out.untimed for each in draws)
    parts = [counted(rejected, "rejected record")] * bool(rejected)
    parts += [f"{counted(untimed, 'conversation')} with no time"] * bool(untimed)
    # A top-up may have read the same ones again.
    return "up to " * bool(parts and len(draws) > 1) + " and ".join(parts)


def _pool(tx: Transaction, draws: Sequence[Sample]) -> tuple[Queue, list[Sample]] | None:
    """The pool of a draw by verdict, without the top-ups that it has had since."""
    if not draws or draws[-1].strategy != "by-verdict" or "pool" not in draws[-1].settings:
        return None
    pool = get_queue(tx, str(draws[-1].settings["pool"]))
    return pool, [each for each in samples_of(tx, pool) if each.population <= draws[-1].population]


def _frames(
    tx: Transaction, queue: Queue, draws: Sequence[Sample]
) -> Iterator[tuple[Frame, Sample, Recipe]]:
    """A draw that recorded no frame gets a fair one only where other records prove it."""
    for place, draw in enumerate(draws):
        recipe = recipe_in(draw)
        if draw.frame:
            yield draw.frame, draw, recipe
        elif recipe.plan.filters.unreviewed:
            yield "leftovers", draw, recipe
        elif recipe.reading is not None:
            yield "files", draw, recipe
        else:
            at = sample_times(tx, queue)[place]
            picked = ids_stored_outside_imports(tx, recipe.source, until=at, most=1)
            yield "mixed" if picked else "imports", draw, recipe


def _named(tx: Transaction, key: bytes, queue: Queue, draws: Sequence[Sample]) -> str:
    if pool := _pool(tx, draws):
        return _named(tx, key, *pool)
    parts: dict[str, int] = {}
    for frame, draw, recipe in _frames(tx, queue, draws):
        origin = _ORIGINS.get(frame) or f"of the random queue '{draw.settings['sample']}'"
        source = f" under the source '{recipe.source}'" if recipe.source else ""
        part = ", ".join([origin + source, *_filters(tx, key, queue, recipe.plan.filters)])
        # A draw's population includes those of the draws before it.
        parts[part] = parts.get(part, 0) + draw.population - sum(parts.values())
    named = (f"the {counted(size, 'conversation')} {part}" for part, size in parts.items() if size)
    missing = _missing(draws)
    return "; and ".join(named) + f", leaving out {missing}" * bool(missing)


def _filters(tx: Transaction, key: bytes, queue: Queue, filters: Filters) -> Iterator[str]:
    if filters.since:
        yield f"from {_moment(filters.since)}"
    if filters.until:
        yield f"before {_moment(filters.until)}"
    if filters.where:
        yield "where " + " and ".join(_conditions(tx, key, queue, filters.where))
    if "any" in filters.signals:
        yield "with any signal"
    elif filters.signals:
        yield f"with the signal {' or '.join(filters.signals)}"
    if filters.consent:
        yield f"with consent in {filters.consent}"
    if filters.unreviewed:
        yield "still unreviewed when drawn"


def _conditions(
    tx: Transaction, key: bytes, queue: Queue, where: Sequence[Condition]
) -> Iterator[str]:
    """A condition holds only a digest of its text, so that is read back from redacted metadata."""
    stored = some_metadata(tx, queue) if any(each.digest for each in where) else []
    groups: dict[object, list[Condition]] = {}
    for each in where:
        groups.setdefault(each.field.casefold() if each.operator == "=" else each, []).append(each)
    for group in groups.values():
        values = (
            f"{each.number:.12g}"
            if each.number is not None
            else value_sought(key, each, stored) or "(a value that is not stored)"
            for each in group
        )
        yield f"{group[0].field} {group[0].operator} {' or '.join(values)}"


def _moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC".removesuffix(" 00:00 UTC")
