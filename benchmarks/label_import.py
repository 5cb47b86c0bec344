"""The CPU time of `goldsift labels import` with categories, over that without.

    python benchmarks/label_import.py

A category's name is redacted when it is first seen, which loads the redactor once. So the ratio is
given for new names and for names that the workspace knows. Exits with 1 if the latter is over 1.3.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ITEMS, REVIEWERS = 1_000, 10
CATEGORIES = ("Stale price", "Made-up link", "Curt reply", "Late handoff", "Too long", "No source")
_COMMAND = [sys.executable, "-c", "from curation.cli.main import main; main()"]


def seconds_of(workspace: Path, *arguments: object) -> float:
    before = os.times()
    command = [*_COMMAND, *map(str, arguments)]
    subprocess.run(command, cwd=workspace, check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - sum(before[2:4])


def table(path: Path, items: int, raters: list[str], categories: int) -> Path:
    chance = random.Random(0)
    rows = [
        f"c{at},{rater},task,no,{'; '.join(chance.sample(CATEGORIES, categories))}\n"
        for at in range(items)
        for rater in raters
    ]
    path.write_text("".join(["item_id,rater,question,answer,categories\n", *rows]))
    return path


def import_seconds(workspace: Path, labels: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(workspace, Path(folder) / "copy")
        return seconds_of(copy, "labels", "import", labels, "--queue", "q")


def ratios(folder: Path) -> list[float]:
    logs, fresh = folder / "logs.jsonl", folder / "fresh"
    asked = ({"id": f"c{n}", "input": f"is aisle {n} open?", "output": "yes"} for n in range(ITEMS))
    logs.write_text("\n".join(map(json.dumps, asked)))
    fresh.mkdir()
    seconds_of(fresh, "init")
    seconds_of(fresh, "queue", "create", "q", logs, "--size", ITEMS)
    knowing = shutil.copytree(fresh, folder / "knowing")
    every = table(folder / "every.csv", 1, ["first"], len(CATEGORIES))
    seconds_of(knowing, "labels", "import", every, "--queue", "q")

    found, raters = [], [f"r{n}" for n in range(REVIEWERS)]
    for items in (ITEMS // 100, ITEMS):
        plain = import_seconds(fresh, table(folder / "plain.csv", items, raters, 0))
        tagged = table(folder / "tagged.csv", items, raters, 2)
        new, known = import_seconds(fresh, tagged), import_seconds(knowing, tagged)
        print(
            f"{items * REVIEWERS:,} labels: {plain:.2f} s without categories, {new:.2f} s with new "
            f"ones ({new / plain:.1f}x), {known:.2f} s with known ones ({known / plain:.1f}x)"
        )
        found.append(known / plain)
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(max(ratios(Path(scratch))) > 1.3)
