"""The CPU time of one page of a search in 100,000 conversations, against reading them all.

    python benchmarks/conversation_search.py

Exits with 1 if any search takes over a fifth of that. The conversations are synthetic, about
2 KB each, and stored without redaction, which would take hours and is not what is measured.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from curation.model.conversation import Conversation, Message, Provenance
from curation.model.people import Actor
from curation.model.search import Search
from curation.store.conversations.records import add_conversations, get_conversations
from curation.store.db.schema import batches
from curation.store.queues.samples import stored_ids
from curation.workspace import create_workspace
from curation.workspace.conversations import search_conversations
from curation.workspace.core import Context

SIZE = 100_000
TARGET = 0.2
START = datetime(2026, 1, 1, tzinfo=UTC)
WORDS = ("refund", "order", "parcel", "late", "please", "policy", "the", "your", "days", "item")
SEARCHES = {
    "no filter": Search(),
    "a common word": Search(text="refund"),
    "not labelled": Search(labelled=False),
    "the oldest day": Search(until=START.date()),
    "a rare metadata value": Search(metadata={"tenant": "t7"}),
    "a word that is nowhere": Search(text="zebra"),
}


def synthetic(number: int, generator: random.Random) -> tuple[Conversation, Provenance]:
    asked, reply = (" ".join(generator.choices(WORDS, k=words)) for words in (40, 320))
    name = f"c{number}"
    conversation = Conversation(
        id=name,
        timestamp=START + timedelta(minutes=number),
        metadata={"tenant": f"t{number % 1000}"},
        messages=(Message(role="user", content=asked), Message(role="assistant", content=reply)),
    )
    unknown = dict.fromkeys(("source_id_hash", "subject_hash", "output_hash"))
    return conversation, Provenance(thread_hash=name, content_hash=name, split="test", **unknown)


def fill(context: Context) -> None:
    generator = random.Random(0)
    for numbers in batches(range(SIZE), 5000):
        new = [synthetic(number, generator) for number in numbers]
        with context.database.writing() as tx:
            add_conversations(tx, new, settings=context.settings.redaction, at=START)


def read_all(context: Context) -> int:
    with context.database.reading() as tx:
        everything = (get_conversations(tx, ids).values() for ids in batches(stored_ids(tx)))
        return sum("zebra" in each.messages[-1].content for some in everything for each in some)


def least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        context = create_workspace(Path(folder), Actor(name="benchmark"))
        fill(context)
        baseline = least_seconds(partial(read_all, context))
        seconds = {
            name: least_seconds(partial(search_conversations, context, search))
            for name, search in SEARCHES.items()
        }
        context.database.close()
    print(f"{'reading them all':24}{1000 * baseline:7.0f} ms")
    for name, taken in seconds.items():
        print(f"{name:24}{1000 * taken:7.0f} ms  {taken / baseline:.3f}")
    return int(max(seconds.values()) > TARGET * baseline)


if __name__ == "__main__":
    sys.exit(main())
