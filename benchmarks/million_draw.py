"""A stratified queue from a million 2 KB conversations, beside a bare `orjson.loads` pass.

    python benchmarks/million_draw.py [--conversations N] [--folder DIR]

It needs Linux and 2.3 GB of disk, and prints a table of docs/measurements.md. Exits with 1 if a
target is missed.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import orjson

MAX_TIMES_BARE, MAX_MEGABYTES, MAX_GROWTH = 15, 1000, 12
QUEUE_SIZE = 100

BARE = "import orjson, sys\nfor line in open(sys.argv[1], 'rb'): orjson.loads(line)"
GOLDSIFT = str(Path(sys.executable).with_name("goldsift"))
WORDS = """the order was not sent on time and I would like to know when my parcel will arrive or
whether you can refund it to my card since we have waited for two weeks already please check our
policy about returns which says that unused items may go back within thirty days of delivery"""
OPENINGS = ["Thanks for asking. "] * 17 + [
    "I'm sorry, but I can't help with that. ",
    "Something went wrong. ",
    '{"decision": ',
]
TOPICS = {"delivery": 600, "refund": 300, "account": 90, "legal": 9, "safety": 1}


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    megabytes: float


def conversations(count: int) -> Iterator[dict[str, Any]]:
    """Five or seven messages each. One in five calls a tool, and some show a signal."""
    chance, start = random.Random(1), datetime(2026, 1, 5, tzinfo=UTC)
    prose = " ".join(chance.choices(WORDS.split(), k=200_000))

    def text(length: int) -> str:
        return prose[(at := chance.randrange(len(prose) - length)) : at + length]

    for number in range(count):
        turns = [("system", 350), ("user", 180), ("assistant", 450), ("user", 140)]
        messages: list[dict[str, Any]] = [{"role": r, "content": text(n)} for r, n in turns]
        if number % 5 == 0:
            function = {"name": "find_order", "arguments": json.dumps({"order": number})}
            call = {"id": "t1", "type": "function", "function": function}
            messages += [
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "t1", "content": '{"status": "sent"}'},
            ]
        messages.append({"role": "assistant", "content": chance.choice(OPENINGS) + text(470)})
        yield {
            "id": f"chat-{number:x}",
            "timestamp": start + timedelta(seconds=number),
            "user_id": f"u{chance.randrange(50_000)}",
            "metadata": {
                "topic": chance.choices(list(TOPICS), list(TOPICS.values()))[0],
                "model": chance.choice(["small-1", "large-2"]),
                "latency_ms": int(chance.lognormvariate(7, 0.5)),
                "tokens": chance.randrange(300, 900),
                "cost_usd": round(chance.random() / 100, 5),
            },
            "messages": messages,
        }


def write_log(file: Path, count: int) -> None:
    with file.open("wb") as log:
        log.writelines(orjson.dumps(each) + b"\n" for each in conversations(count))


def megabytes_in_use(process_id: int) -> float:
    """Of a process and its descendants, with each shared page counted once."""
    with suppress(OSError, IndexError):
        process = Path(f"/proc/{process_id}")
        own = int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0]) * 1024 / 1e6
        children = (c for each in process.glob("task/*/children") for c in each.read_text().split())
        return own + sum(megabytes_in_use(int(child)) for child in children)
    return 0


def cost_of(*command: object) -> Cost:
    """CPU time includes the workers' and the start-up."""
    before, began, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic(), 0.0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, megabytes_in_use(process.pid))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{command[0]} failed.")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(cpu, time.monotonic() - began, peak)


def draw_cost(folder: Path, count: int) -> Cost:
    log, workspace = folder / f"{count}.jsonl", ["--workspace", str(folder / f"workspace-{count}")]
    write_log(log, count)
    subprocess.run([GOLDSIFT, "init", *workspace], check=True, stdout=subprocess.DEVNULL)
    options = ["--size", QUEUE_SIZE, "--by", "topic", "--seed", 1, *workspace]
    cost = cost_of(GOLDSIFT, "queue", "create", "q", log, *options)
    queue = json.loads(
        subprocess.check_output([GOLDSIFT, "queue", "show", "q", "--json", *workspace])
    )
    if (queue["population"], len(queue["items"])) != (count, QUEUE_SIZE):
        sys.exit("The queue is not what was asked for.")
    print(
        f"{count:>9,} conversations of {log.stat().st_size // count:,} bytes: "
        f"{cost.cpu_seconds:.1f} CPU-s, {cost.wall_seconds:.1f} s in all, {cost.megabytes:.0f} MB"
    )
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=1_000_000)
    parser.add_argument("--folder", help="Where to write the logs. Default: a temporary one.")
    arguments = parser.parse_args()
    count = arguments.conversations
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        tenth, whole = (draw_cost(Path(folder), each) for each in (count // 10, count))
        log = Path(folder, f"{count}.jsonl")
        bare = min(cost_of(sys.executable, "-c", BARE, log).cpu_seconds for _ in range(2))
    print(f"The bare pass: {bare:.1f} CPU-s")
    figures = [
        ("CPU time, in bare passes", whole.cpu_seconds / bare, MAX_TIMES_BARE),
        ("Peak memory of all processes, MB", whole.megabytes, MAX_MEGABYTES),
        ("Cost of ten times the input", whole.cpu_seconds / tenth.cpu_seconds, MAX_GROWTH),
    ]
    print("\n| Figure | Measured | Target |\n|---|---|---|")
    for name, figure, most in figures:
        print(f"| {name} | {figure:.1f} | at most {most:,}{', missed' * (figure > most)} |")
    return int(any(figure > most for _, figure, most in figures))


if __name__ == "__main__":
    sys.exit(main())
