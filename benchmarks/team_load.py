"""50 simulated reviewers on 100,000 conversations during an import, beside 1,000 and no import.

    python benchmarks/team_load.py [--database sqlite|postgresql] [--no-import]

It needs 2 GB of disk and prints a table of docs/measurements.md. Exits with 1 if a request fails,
a label is lost or doubled, an item is over-assigned, or a paced p95 is over 3 times the small one.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

import numpy as np
import orjson
import sqlalchemy as sa
from grown_workspace import LARGE, LONG_QUEUE, REVIEWS, SMALL, TEAM
from million_draw import conversations as logged_conversations
from served_workspace import DATABASES, Served, arguments_for, goldsift, served
from team_load_reviewers import CLAIM, KINDS, ONE_NOTE_IN, Reviewer

from curation.model.queue import SampledItem
from curation.store.conversations.records import count_conversations
from curation.store.queues.records import add_items, get_queue, items, items_of
from curation.store.review.assignments import assignments
from curation.store.review.labels import labels
from curation.workspace.core import Context

TARGET = 3
PACED, FLAT_OUT = "Paced", "No pauses"
SECONDS_AN_ITEM, PACED_SECONDS, ITEMS_FLAT_OUT = 5, 50, 8
# The small queue would run out, so both get as many more items as the small workspace can give.
MORE_ITEMS = 700
LOG_SIZE = 40_000

Plan = Callable[[Reviewer], Sequence[float | None]]


class Run(NamedTuple):
    seconds: dict[str, list[float]]
    labels_a_second: float
    imported: int = 0


def paced(start: float) -> Plan:
    """Fixed before the first answer, and the same in every workspace."""

    def due_times(reviewer: Reviewer) -> list[float]:
        times = [reviewer.chance.uniform(0, SECONDS_AN_ITEM)]
        while times[-1] < PACED_SECONDS:
            times.append(times[-1] + reviewer.chance.uniform(0.5, 1.5) * SECONDS_AN_ITEM)
        return [start + each for each in times[:-1]]

    return due_times


def run(team: Sequence[Reviewer], plan: Plan) -> Run:
    began = time.monotonic()
    with ThreadPoolExecutor(len(team)) as threads:
        each = list(threads.map(lambda reviewer: reviewer.work(plan(reviewer)), team))
    seconds = {kind: [taken for own in each for taken in own[kind]] for kind in KINDS}
    return Run(seconds, len(seconds[CLAIM]) / (time.monotonic() - began))


def run_counting_imports(place: Served, team: Sequence[Reviewer], plan: Plan) -> Run:
    stored = stored_in(place)
    return run(team, plan)._replace(imported=stored_in(place) - stored)


def stored_in(place: Served) -> int:
    with place.context.database.reading() as tx:
        return count_conversations(tx)


def top_up(place: Served) -> None:
    with place.context.database.writing() as tx:
        queue = get_queue(tx, LONG_QUEUE)
        queued = {item.conversation_id for item in items_of(tx, queue)}
        others = [f"c{number}" for number in range(LARGE) if f"c{number}" not in queued]
        add_items(tx, queue, [SampledItem(conversation_id=each) for each in others[:MORE_ITEMS]])


@contextmanager
def importing(place: Served) -> Iterator[None]:
    """From its first stored rows on. It must still be at work when the block ends."""
    log = place.context.folder.with_name("log.jsonl")
    with log.open("wb") as file:
        for number, each in enumerate(logged_conversations(LOG_SIZE)):
            each["messages"][1]["content"] += f" I am Jonas Weber, jonas{number}@example.com."
            file.write(orjson.dumps(each) + b"\n")
    before = stored_in(place)
    with goldsift(place.context.folder, place.database_url, "import", str(log)) as process:
        while process.poll() is None and stored_in(place) == before:
            time.sleep(0.5)
        yield
        if process.poll() is not None:
            sys.exit("The import ended before the reviewers did.")


def faults_in(context: Context, team: Sequence[Reviewer]) -> Iterator[str]:
    """By what the reviewers were told, and by the rows."""
    told = [(r.name, *receipt) for r in team for receipt in r.receipts.items()]
    seated = sa.select(assignments.c.item_id).where(assignments.c.state != "skipped")
    with context.database.reading() as tx:
        rows = tx.execute(sa.select(*labels.c["reviewer", "submission_id", "status", "item_id"]))
        given, seats = rows.all(), Counter(tx.scalars(seated))
        counted = dict(tx.execute(sa.select(items.c.id, items.c.reviews_given)).all())
    stored, reviews = Counter(row[:3] for row in given), Counter(row.item_id for row in given)
    handed = Counter(each for reviewer in team for each in reviewer.handed)
    counts = {
        "acknowledged labels are not stored once": sum(stored[each] != 1 for each in told),
        "labels on held items did not count": sum(status != "answered" for *_, status in told),
        "items were handed to too many": sum(n > REVIEWS for n in handed.values()),
        "items have too many seats taken": sum(n > REVIEWS for n in seats.values()),
        "items have too many labels": sum(n > REVIEWS for n in reviews.values()),
        "items have a wrong count of reviews": sum(reviews[i] != n for i, n in counted.items()),
    }
    print(f"Checked {len(told):,} labels on {len(handed):,} items", file=sys.stderr)
    return (f"{count:,} {fault}." for fault, count in counts.items() if count)


def measure(database: str, size: int, *, with_import: bool) -> tuple[dict[str, Run], list[str]]:
    with served(database, size) as place:
        top_up(place)
        team = [Reviewer(place, name, number) for number, name in enumerate(TEAM)]
        # Untimed, since the first note waits for the NER model to load.
        run(team[:ONE_NOTE_IN], lambda _: [None])
        with importing(place) if with_import else nullcontext():
            runs = {PACED: run_counting_imports(place, team, paced(time.monotonic()))}
            runs[FLAT_OUT] = run_counting_imports(place, team, lambda _: [None] * ITEMS_FLAT_OUT)
        faults = list(faults_in(place.context, team))
    if with_import and not runs[PACED].imported:
        faults.append("The import stored nothing meanwhile.")
    return runs, faults


def compare(name: str, pace: str, small: Run, large: Run) -> tuple[list[str], bool]:
    """The table's rows, and whether the target is missed."""
    rows, missed = [], False
    for kind in KINDS:
        before, after = (1000 * np.percentile(r.seconds[kind], [50, 95]) for r in (small, large))
        ratio = float(after[1] / before[1])
        missed |= (over := ratio > TARGET)
        times = " | ".join(f"{p50:,.0f} / {p95:,.0f}" for p50, p95 in (before, after))
        request = f"{kind} ({len(large.seconds[kind])})"
        rows.append(f"| {name} | {pace} | {request} | {times} | {ratio:.1f}{', over' * over} |")
    return rows, missed


def main() -> int:
    parser = arguments_for(__doc__)
    parser.add_argument("--no-import", action="store_true", help="To see what size alone costs.")
    options = parser.parse_args()
    table = ["| Database | Pace | Request (count) | Small, ms | Large, ms | Ratio of p95 |"]
    table, notes, failed = [*table, "|---" * 6 + "|"], [""], False
    for database in [options.database] if options.database else DATABASES:
        small, faults = measure(database, SMALL, with_import=False)
        large, more_faults = measure(database, LARGE, with_import=not options.no_import)
        for pace in (PACED, FLAT_OUT):
            rows, missed = compare(DATABASES[database], pace, small[pace], large[pace])
            table, failed = table + rows, failed or (missed and pace == PACED)
            notes.append(
                f"{DATABASES[database]}, {pace.lower()}: {small[pace].labels_a_second:.0f} and "
                f"{large[pace].labels_a_second:.0f} labels a second, while the import stored "
                f"{large[pace].imported:,} conversations."
            )
        notes += faults + more_faults or ["No label was lost and no item was over-assigned."]
        failed |= bool(faults + more_faults)
    print(*table, *notes, sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
