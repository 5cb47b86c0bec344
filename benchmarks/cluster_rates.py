"""The rates of an import on a cluster, and what 100 million conversations a day would need.

    GOLDSIFT_CORPUS=DATA python -m benchmarks.cluster_rates

It starts a scheduler and one worker on loopback, and prints the tables of docs/cluster.md. Times
are processor times, so other work on the machine changes them little.
"""

import gc
import json
import math
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
from distributed import Client

from curation.logs.files.locations import find_files
from curation.model.people import Actor
from curation.redaction.workers import parallel
from curation.sampling.catalog import scan
from curation.workspace import create_workspace
from curation.workspace.conversations import import_logs
from curation.workspace.core import Context
from tests.postgres import OwnServer, run_sql

A_SECOND = 100_000_000 / 86_400
# How many of each are stored to find the importer's ceiling.
STORED = {"chat": 12_000, "agent": 2_000}
TURNS = 3
WARM_UP = "Hello from Quillon Vantreese, card 4012888888881881, qv@example.org, +44 20 7946 0000."

Messages = list[dict[str, Any]]
Figures = dict[str, float]


@dataclass
class Cluster:
    address: str
    client: Client
    parts: dict[str, psutil.Process]


def main() -> None:
    # Everything that the importer does is then counted in this one process.
    parallel.usable_cores = scan.usable_cores = lambda: 1
    data = conversations(Path(os.environ["GOLDSIFT_CORPUS"]))
    with (
        tempfile.TemporaryDirectory() as scratch,
        loopback_cluster(scratch) as cluster,
        closing(OwnServer(durable=True)) as postgres,
    ):
        folder = Path(scratch)
        for address in (None, cluster.address):
            timed_import(folder, [[{"role": "user", "content": WARM_UP}]], {}, address)
        # Collecting among this script's own data would slow the local run by a fifth.
        gc.freeze()
        found = {name: redaction(folder, cluster, each) for name, each in data.items()}
        cluster.client.run(stop_redacting)
        for name, each in data.items():
            many = list(islice(cycle(each), STORED[name]))
            found[name] |= ceiling(folder, cluster, many, None)
            found[name] |= ceiling(folder, cluster, many, postgres)
    print_table("Measured", found)
    print_table("100 million a day", {name: needs(each) for name, each in found.items()})


def conversations(corpus: Path) -> dict[str, list[Messages]]:
    def lines(*names: str) -> list[dict[str, Any]]:
        return [json.loads(line) for n in names for line in (corpus / n).read_bytes().splitlines()]

    turns = lines("pii/chat.report.jsonl", "pii/chat.tune.jsonl")
    return {
        "chat": [
            [{"role": turn["role"], "content": turn["text"]} for turn in conversation]
            for _, conversation in groupby(turns, key=lambda turn: turn["conv"])
        ],
        "agent": [run["traj"] for run in lines("conversations/tau_airline.jsonl")],
    }


@contextmanager
def loopback_cluster(folder: str) -> Iterator[Cluster]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    quiet = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    options = {"scheduler": [f"--port={port}"], "worker": [address, "--no-nanny", "--nthreads=1"]}
    parts = {
        name: psutil.Popen(
            [sys.executable, "-m", "dask", name, *own, *quiet],
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": folder},
            stderr=subprocess.DEVNULL,
        )
        for name, own in options.items()
    }
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)
            yield Cluster(address, client, parts)
    finally:
        for part in parts.values():
            part.kill()
            part.wait()


def redaction(folder: Path, cluster: Cluster, some: list[Messages]) -> Figures:
    """Neither this process nor the worker has seen these before, so no cache knows them."""
    local: Counter[str] = Counter()
    shared: Counter[str] = Counter()
    # In turns, so that both meet the machine in the same mood.
    for share in (some[start::TURNS] for start in range(TURNS)):
        local.update(timed_import(folder, share, {}, None)[0])
        shared.update(timed_import(folder, share, cluster.parts, cluster.address)[0])
    total = shared["importer"] + shared["scheduler"] + shared["worker"]
    return {
        "KB of log a conversation": len(json.dumps(some)) / len(some) / 1000,
        "Conversations a second, for a worker's core": len(some) / shared["worker"],
        "A worker's memory, MB": cluster.parts["worker"].memory_info().rss / 1e6,
        "Processor time on the cluster, as a ratio to a local run": total / local["importer"],
    }


def stop_redacting() -> None:
    """On the worker, so that it keeps up with the importer as a large cluster would."""
    from curation.model.conversation import RedactedConversation
    from curation.redaction.redactor import Redactor

    Redactor.redact_many = lambda _, raws: [
        RedactedConversation(id=raw.id, messages=raw.messages) for raw in raws
    ]


def ceiling(
    folder: Path, cluster: Cluster, many: list[Messages], postgres: OwnServer | None
) -> Figures:
    """The importer waits for each write, so PostgreSQL's time counts as its own."""
    name, url = ("PostgreSQL", postgres.new_database()) if postgres else ("SQLite", "")
    parts = cluster.parts | ({"database": psutil.Process(postgres.process.pid)} if postgres else {})
    spent, grown = timed_import(folder, many, parts, cluster.address, url)
    importer = spent["importer"] + spent.get("database", 0)
    locked = spent["writing"] + spent.get("database", 0)
    figures = {
        f"Conversations a second, read and stored in {name}": len(many) / importer,
        f"Conversations a second, under {name}'s write lock": len(many) / locked,
        f"KB stored a conversation in {name}": grown / len(many) / 1000,
    }
    if not postgres:
        figures = {
            "Conversations a second, for the scheduler": len(many) / spent["scheduler"],
            "Conversations a second, only read, as a draw does": len(many) / spent["reading"],
        } | figures
    return figures


def timed_import(
    folder: Path,
    some: list[Messages],
    parts: dict[str, psutil.Process],
    scheduler: str | None,
    url: str = "",
) -> tuple[Figures, int]:
    """The processor seconds of each part, and by how many bytes a new workspace grew."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    records = ({"id": f"c{number}", "messages": each} for number, each in enumerate(some))
    (folder / "log.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    logs = scan.Logs(find_files([str(folder / "log.jsonl")]))
    context = create_workspace(folder / "workspace", Actor(name="lead"), url=url)
    stages: Figures = {}
    with closing(context.database), timed_writes(context) as writes:
        empty, before = stored_bytes(context, url), processor_seconds(parts)
        counts = import_logs(
            context,
            logs,
            scheduler=scheduler,
            progress=lambda stage, *_: stages.update({stage: time.process_time()} | stages),
        )
        spent = {name: now - before[name] for name, now in processor_seconds(parts).items()}
    assert counts.added == len(some), counts
    reading = stages["Redacting"] - stages["Reading logs"]
    return spent | {"reading": reading, "writing": sum(writes)}, stored_bytes(context, url) - empty


@contextmanager
def timed_writes(context: Context) -> Iterator[list[float]]:
    seconds, writing = [], context.database.writing

    @contextmanager
    def timed() -> Iterator[object]:
        started = time.thread_time()
        with writing() as tx:
            yield tx
        seconds.append(time.thread_time() - started)

    with mock.patch.object(context.database, "writing", timed):
        yield seconds


def processor_seconds(parts: dict[str, psutil.Process]) -> Figures:
    seconds = {"importer": time.process_time()}
    for name, part in parts.items():
        seconds[name] = sum(part.cpu_times()[:4])
        for child in part.children():
            with suppress(psutil.NoSuchProcess):
                seconds[name] += sum(child.cpu_times()[:2])
    return seconds


def stored_bytes(context: Context, url: str) -> int:
    context.database.close()
    files = sum(each.stat().st_size for each in context.folder.rglob("*") if each.is_file())
    return files + (run_sql(url, "SELECT pg_database_size(current_database())")[0][0] if url else 0)


def needs(rates: Figures) -> Figures:
    def count(rate: str) -> int:
        return math.ceil(A_SECOND / rates[f"Conversations a second, {rate}"])

    cores, size = count("for a worker's core"), rates["KB of log a conversation"]
    found = {
        "Worker cores": cores,
        "Workers' memory, GB": cores * rates["A worker's memory, MB"] / 1000,
        "Log through the importers, MB a second": A_SECOND * size / 1000,
        "Schedulers": count("for the scheduler"),
    }
    for name in ("SQLite", "PostgreSQL"):
        found[f"Importers on {name}"] = count(f"read and stored in {name}")
        locked = A_SECOND / rates[f"Conversations a second, under {name}'s write lock"]
        found[f"Share of the day under {name}'s write lock, %"] = 100 * locked
        found[f"GB a day in {name}"] = 100 * rates[f"KB stored a conversation in {name}"]
    return found | {"Or cores to read it all for a draw": count("only read, as a draw does")}


def print_table(title: str, columns: dict[str, Figures]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for row in next(iter(columns.values())):
        values = (each[row] for each in columns.values())
        cells = (f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in values)
        print(f"| {row} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
