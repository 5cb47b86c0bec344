"""Backing up and restoring a large workspace, against a small one, on SQLite.

    python benchmarks/backup_memory.py [--size 100000]

The target: neither takes over 1.5 times the memory that it takes for 1,000 conversations.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SMALL = 1_000
TARGET = 1.5


def make(folder: Path, size: int) -> None:
    from grown_workspace import grow

    from curation.model.people import Actor
    from curation.workspace import create_workspace

    context = create_workspace(folder, Actor(name="lead", simulated=True))
    grow(context, size)
    context.database.close()


def peak_megabytes(*arguments: object) -> float:
    command = [str(Path(sys.executable).with_name("goldsift")), *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`goldsift {arguments[0]}` failed.")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"  {arguments[0]}: {usage.ru_utime + usage.ru_stime:.1f} CPU-seconds, {peak:.0f} MB")
    return peak


def measure(scratch: Path, size: int) -> tuple[float, float]:
    folder, file = scratch / str(size), scratch / f"{size}.zip"
    # In a process of its own, since a child's peak starts from its parent's.
    maker = multiprocessing.Process(target=make, args=(folder, size))
    maker.start()
    maker.join()
    print(f"{size:,} conversations, {(folder / 'goldsift.db').stat().st_size / 1e6:.0f} MB:")
    backing_up = peak_megabytes("backup", file, "--workspace", folder)
    restoring = peak_megabytes("restore", file, "--workspace", scratch / f"{size}-restored")
    print(f"  the file: {file.stat().st_size / 1e6:.1f} MB")
    return backing_up, restoring


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    size = parser.parse_args().size
    os.environ.pop("GOLDSIFT_DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = measure(Path(scratch), SMALL), measure(Path(scratch), size)
    ratio = max(after / before for before, after in zip(small, large, strict=True))
    print(f"At most {ratio:.2f} times the memory. The target is {TARGET}.")
    sys.exit(ratio > TARGET)


if __name__ == "__main__":
    main()
