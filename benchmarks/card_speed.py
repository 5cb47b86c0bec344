"""Submit to next, in Chromium: this checkout's card against that of an earlier commit.

    python benchmarks/card_speed.py LOG_FILE [--map FIELD=PATH] --against COMMIT
        [--pair-map FIELD=PATH]

The earlier commit draws a queue, and both cards go through a copy of it, taking turns item by item.
With `--pair-map`, a third card goes through the same file read as comparisons.
"""

import argparse
import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from review_speed import QUEUE, measure
from review_speed_desks import ReviewDesk, goldsift_desk

CHECKOUT = Path(__file__).resolve().parents[1]
# A frame lasts 17 ms, so smaller differences are noise.
TARGET = 1.15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--map", action="append", default=[])
    parser.add_argument("--pair-map", action="append", default=[])
    parser.add_argument("--against", required=True, help="the earlier commit")
    parser.add_argument("--items", type=int, default=100, help="the size of the queue")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        earlier = check_out(options.against, folder / "source")
        draw(earlier, folder / "then", options.logs, options.map, options.items)
        shutil.copytree(folder / "then", folder / "now")
        desks = [
            desk(options.against, earlier, folder / "then"),
            desk("now", CHECKOUT, folder / "now"),
        ]
        if options.pair_map:
            draw(CHECKOUT, folder / "pairs", options.logs, options.pair_map, options.items)
            comparing = desk("comparisons", CHECKOUT, folder / "pairs")
            desks.append(replace(comparing, answer=lambda page: page.keyboard.press("1")))
        times = measure(desks, folder, options.items - 1)
    ratios = {name: np.median(x) / np.median(times[options.against]) for name, x in times.items()}
    for name, taken in times.items():
        figures = f"p50 {np.median(taken):5.1f}  p95 {np.percentile(taken, 95):5.1f} ms"
        print(f"{name:12} n={len(taken)}  {figures}  ratio of medians {ratios[name]:.2f}")
    sys.exit(0 if max(ratios.values()) <= TARGET else 1)


def check_out(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"This needs a git clone that has commit {commit}.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def draw(source: Path, workspace: Path, logs: Path, mappings: list[str], size: int) -> None:
    goldsift = [*_from(source), str(Path(sys.executable).with_name("goldsift"))]
    create = ["queue", "create", QUEUE, str(logs), f"--size={size}", "--seed=1"]
    for arguments in (["init"], create + [f"--map={each}" for each in mappings]):
        command = [*goldsift, f"--workspace={workspace}", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def desk(name: str, source: Path, workspace: Path) -> ReviewDesk:
    own = goldsift_desk(workspace, QUEUE)
    return replace(own, name=name, command=lambda port: [*_from(source), *own.command(port)])


def _from(source: Path) -> list[str]:
    return ["env", f"PYTHONPATH={source}"]


if __name__ == "__main__":
    main()
