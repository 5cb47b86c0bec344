"""The time of one page of the audit trail among a million entries, against among a thousand.

    python benchmarks/audit_trail.py [--postgresql]

Exits with 1 if any page takes over 3 times as long. The entries are synthetic: 80% labels by 50
people, 10% imported labels and 10% events, over one year.
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from statistics import median

from curation.model.audit import TrailFilter
from curation.model.conversation import Conversation, Message, Provenance
from curation.model.people import Actor
from curation.model.queue import QueuePlan, SampledItem
from curation.store.access.audit_events import events
from curation.store.conversations.records import add_conversations
from curation.store.db.schema import batches
from curation.store.queues.records import add_items, items_of
from curation.store.review.labels import labels
from curation.workspace import create_workspace
from curation.workspace.access import export_trail, trail_page
from curation.workspace.core import Context
from curation.workspace.queues.new_queue import plan_queue, store_queue

SIZES = (1_000, 1_000_000)
TARGET = 3
START, YEAR = datetime(2025, 1, 1, tzinfo=UTC), timedelta(days=365)
PAGES = {
    "no filter": TrailFilter(),
    "one person": TrailFilter(person="person 7"),
    "someone with none": TrailFilter(person="nobody"),
    "one kind": TrailFilter(kind="export"),
    "a kind with none": TrailFilter(kind="sign_in"),
    "a person and a kind": TrailFilter(person="person 0", kind="export"),
    "the first month": TrailFilter(until=date(2025, 1, 31)),
}
_LABEL = {
    **{"status": "answered", "blind": True, "signed_in": True, "scope": "conversation"},
    **{"answers": {}, "question_digests": {}, "category_ids": []},
    **{"note": "", "suggested_reply": ""},
}
_EVENT = {"signed_in": True, "kind": "export", "action": "export.audit", "target": "", "detail": ""}


def add_one_item(context: Context) -> int:
    chat = Conversation(id="c", messages=(Message(role="user", content="Hello."),))
    unknown = dict.fromkeys(("source_id_hash", "subject_hash", "output_hash"))
    provenance = Provenance(thread_hash="c", content_hash="c", split="test", **unknown)
    new = plan_queue(context, QueuePlan(name="q"))
    with context.database.writing() as tx:
        add_conversations(tx, [(chat, provenance)], settings=context.settings.redaction, at=START)
        queue = store_queue(context, tx, new)
        add_items(tx, queue, [SampledItem(conversation_id="c")])
        return items_of(tx, queue)[0].id


def fill(context: Context, size: int) -> None:
    label = _LABEL | {"item_id": add_one_item(context)}
    for numbers in batches(range(size), 20_000):
        acts = [(n % 10, f"person {n % 50}", START + YEAR * (n / size)) for n in numbers]
        given = [
            label | {"reviewer": who, "created_at": at, "imported_by": who if tenth == 1 else None}
            for tenth, who, at in acts
            if tenth
        ]
        done = [_EVENT | {"person": who, "at": at} for tenth, who, at in acts if not tenth]
        with context.database.writing() as tx:
            tx.execute(labels.insert(), given)
            tx.execute(events.insert(), done)


def page_seconds(context: Context, wanted: TrailFilter) -> float:
    """The mean of the first page and the one after it."""
    start = time.perf_counter()
    first = trail_page(context, wanted, size=25)
    trail_page(context, wanted, before=first.older, size=25)
    return (time.perf_counter() - start) / 2


def median_seconds(small: Context, large: Context, wanted: TrailFilter) -> tuple[float, float]:
    """They take turns, so that whatever else the machine does falls on both."""
    turns = [(page_seconds(small, wanted), page_seconds(large, wanted)) for _ in range(25)]
    return median(few for few, _ in turns), median(many for _, many in turns)


def export_rate(context: Context) -> float:
    """Entries in a second of this process's CPU."""
    start = time.process_time()
    pieces = export_trail(context, TrailFilter(until=date(2025, 1, 31)), "csv")
    return sum(piece.count("\n") for piece in pieces) / (time.process_time() - start)


def filled_workspace(stack: ExitStack, size: int, url: str) -> Context:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    context = create_workspace(folder, Actor(name="benchmark"), url=url)
    stack.callback(context.database.close)
    fill(context, size)
    if url:
        # Autovacuum would within a minute or so. Until then PostgreSQL may sort the whole table.
        with context.database.writing() as tx:
            tx.exec_driver_sql("ANALYZE")
    return context


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true", help="on a server of its own")
    with ExitStack() as stack:
        urls = ["", ""]
        if parser.parse_args().postgresql:
            sys.path.insert(0, str(Path(__file__).parent.parent))
            from tests.postgres import postgres_server

            server = stack.enter_context(postgres_server())
            urls = [server.new_database() for _ in SIZES]
        small, large = (filled_workspace(stack, *each) for each in zip(SIZES, urls, strict=True))
        seconds = {n: median_seconds(small, large, w) for n, w in PAGES.items()}
        rate = export_rate(large)
    for name, (few, many) in seconds.items():
        print(f"{name:22}{1000 * few:7.1f} ms{1000 * many:7.1f} ms  {many / few:.2f}")
    print(f"An export writes {rate:,.0f} entries a second.")
    return int(any(many > TARGET * few for few, many in seconds.values()))


if __name__ == "__main__":
    sys.exit(main())
