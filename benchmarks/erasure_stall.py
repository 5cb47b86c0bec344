"""How long an erasure keeps a reviewer waiting, on each database.

    python -m benchmarks.erasure_stall [--size 100000]

A simulated reviewer takes and labels items without a pause while one conversation is erased.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from curation.model.people import Actor
from curation.model.privacy import ErasureRequest
from curation.store.db.schema import batches
from curation.workspace import create_workspace
from curation.workspace.core import Context
from curation.workspace.privacy import erase
from tests.builders import acting, conversation, hold_items, label, make_queue, store
from tests.postgres import postgres_server

REPLY = "Your parcel left our warehouse on Monday and should be with you by Friday. " * 12


def fill(context: Context, size: int) -> None:
    for numbers in batches(range(size), 5000):
        store(context, [conversation(f"c{number}", REPLY) for number in numbers])
    make_queue(context, conversations=min(size - 1, 5000))


def seconds_for_a_label(context: Context) -> float:
    started = time.monotonic()
    [item] = hold_items(acting(context, "sim"))
    label(context, "sim", item.id)
    return time.monotonic() - started


def measure(name: str, url: str, size: int) -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        context = create_workspace(Path(folder), Actor(name="benchmark"), url=url)
        fill(context, size)
        started, waits = time.monotonic(), []
        erasure = pool.submit(erase, context, ErasureRequest(conversation=f"c{size - 1}"))
        while not erasure.done():
            waits.append(seconds_for_a_label(context))
        assert erasure.result().record.finished
        print(
            f"{name}: erased in {time.monotonic() - started:.1f} s, with {len(waits)} labels "
            f"given meanwhile. The slowest took {max(waits):.1f} s."
        )
        context.database.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    size = parser.parse_args().size
    measure("SQLite", "", size)
    with postgres_server(durable=True) as server:
        measure("PostgreSQL", server.new_database(), size)
