"""The CPU time of `goldsift agreement` on 100,000 answers, over that on 10,000.

    python benchmarks/agreement_scaling.py

Exits with 1 if a ratio is over 10. Start-up would hide growth, so the ratio is also given for the
command run within a process that has already imported everything.
"""

import contextlib
import io
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from curation.cli.main import main as goldsift

SIZES = (10_000, 100_000)
_COMMAND = [sys.executable, "-c", "from curation.cli.main import main; main()"]


def write_tables(folder: Path, answers: int) -> list[str]:
    """Three reviewers and one judge answer two questions about each item, on a scale."""
    chance, header = random.Random(0), "item_id,rater,question,answer\n"
    labels, verdicts = [header], [header]
    for at in range(answers // 3):
        truth, asked = chance.choice("123444"), f"c{at // 2},{{}},q{at % 2},{{}}\n"
        for reviewer in chance.sample(range(3), 3):
            labels.append(asked.format(f"r{reviewer}", chance.choice(truth * 6 + "1234")))
        verdicts.append(asked.format("judge", chance.choice(truth * 12 + "1234")))
    (folder / "labels.csv").write_text("".join(labels))
    (folder / "verdicts.csv").write_text("".join(verdicts))
    files = [f"--{name}={folder / name}.csv" for name in ("labels", "verdicts")]
    return ["agreement", *files, "--scale=1,2,3,4", "--passing=3,4", "--json"]


def as_a_command(arguments: list[str]) -> float:
    before = os.times()
    subprocess.run([*_COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def without_start_up(arguments: list[str]) -> float:
    before = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        goldsift(arguments)
    return time.process_time() - before


def ratio(measure: Callable[[list[str]], float]) -> float:
    seconds = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            arguments = write_tables(Path(folder), size)
            seconds.append(min(measure(arguments) for _ in range(2)))
    small, large = seconds
    name = measure.__name__.replace("_", " ")
    print(f"{name}: {small:.2f} s and {large:.2f} s, {large / small:.1f}x")
    return large / small


if __name__ == "__main__":
    ratios = [ratio(how) for how in (as_a_command, without_start_up)]
    sys.exit(max(ratios) > 10)
