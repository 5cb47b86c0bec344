"""The CPU time to propose, approve, release and verify 50,000 cases, over that for 5,000.

    python benchmarks/golden_scaling.py [SMALLER_SIZE]

Exits with 1 if the ratio is over 12. Each size runs in a new process that has already loaded the
libraries and the NER model, because start-up would hide growth. Every case's text is distinct,
and the scanner's memory is emptied between proposing and approving, as between two commands.
"""

import contextlib
import io
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from curation.cli.main import main as goldsift
from curation.model.people import Actor
from curation.workspace import open_workspace
from curation.workspace.golden import set_coverage, sets, weak_cases_of

MAX_RATIO = 12
_THINGS = ("lamp", "kettle", "jacket", "desk", "blender", "rug", "monitor", "tent")
_FAULTS = ("it is broken", "I changed my mind", "it is the wrong size", "a part is missing")


def write_cases(file: Path, count: int) -> None:
    chance = random.Random(count)
    with file.open("w", encoding="utf-8") as stream:
        for number in range(count):
            days = chance.randrange(120)
            message = (
                f"My {chance.choice(_THINGS)} from order A-{number} came {days} days ago, "
                f"and {chance.choice(_FAULTS)}. Can I have a refund?"
            )
            case = {
                "id": f"refund-{number}",
                "input": {"message": message, "days": days},
                "expect": {"decision": "deny" if days > 60 else "refund"},
                "checks": [{"type": "not_contains", "value": "guarantee", "critical": True}],
                "tags": ["policy:late" if days > 60 else "policy:window"],
            }
            stream.write(json.dumps(case) + "\n")


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def run_steps(folder: Path, count: int) -> dict[str, float]:
    def run(*arguments: object) -> None:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            try:
                goldsift([*map(str, arguments), "--workspace", str(folder)])
            except SystemExit as exited:
                if exited.code:
                    raise RuntimeError(f"{arguments} exited with {exited.code}.") from None

    def step(*arguments: object) -> float:
        # A word that is never there makes other settings, and so a scanner that remembers nothing.
        settings = f'[redaction]\nnever_remove = ["zq{arguments[0]}{count}"]\n'
        (folder / "goldsift.toml").write_text(settings, encoding="utf-8")
        return cpu_seconds(lambda: run("golden", *arguments))

    run("init")
    write_cases(file := folder / "cases.jsonl", count)
    return {
        "propose": step("propose", "refunds", "--file", file, "--reason", "Scale.", "--as", "ann"),
        "approve": step("approve", "p1", "--as", "ben"),
        "release": step("release", "refunds", "--as", "ann"),
        "verify": step("verify", folder / "releases" / "refunds" / "v1"),
    }


def screen_reads(folder: Path) -> dict[str, float]:
    context = open_workspace(folder, Actor(name="ann"))
    reads: dict[str, Callable[[], object]] = {
        "a set's summary": lambda: sets.describe_set(context, "refunds"),
        "a page of cases": lambda: sets.find_cases(context, "refunds", limit=100),
        "a search": lambda: sets.find_cases(context, "refunds", text="A-4711"),
        "a page of a proposal": lambda: sets.show_proposal(context, "p1", limit=20),
        "a case's history": lambda: sets.case_history(context, "refunds", "refund-7"),
        "coverage": lambda: set_coverage(context, "refunds"),
        "weak cases": lambda: weak_cases_of(context, "refunds"),
        "weak cases again": lambda: weak_cases_of(context, "refunds"),
    }
    return {name: cpu_seconds(read) for name, read in reads.items()}


def measure(count: int) -> tuple[dict[str, float], dict[str, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        run_steps(Path(scratch, "warm"), 20)
        return run_steps(Path(scratch, "timed"), count), screen_reads(Path(scratch, "timed"))


def main(smaller: int = 5_000) -> int:
    sizes = (smaller, 10 * smaller)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        (small, _), (large, reads) = pool.map(measure, sizes)
    for times in (small, large):
        times["all four"] = sum(times.values())
    print(f"{'CPU seconds':<24}{sizes[0]:>8,}{sizes[1]:>8,}{'ratio':>8}")
    for name in small:
        print(f"{name:<24}{small[name]:>8.2f}{large[name]:>8.2f}{large[name] / small[name]:>8.1f}")
    for name, seconds in reads.items():
        print(f"{name:<24}{'':>8}{seconds:>8.2f}")
    return int(large["all four"] / small["all four"] > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
