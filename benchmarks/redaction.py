"""Leaks, damage and speed of `goldsift preview`, beside stock Presidio with en_core_web_lg.

    GOLDSIFT_CORPUS=DATA python benchmarks/redaction.py --stock-python ENV/bin/python

Exits with 1 if a target is missed. docs/measurements.md says how to make the environment.
"""

import argparse
import importlib.util
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from types import ModuleType
from typing import Any

from curation.logs.files.limits import LONGEST_CONVERSATION

# At most this percentage of identifiers readable, and of other words destroyed.
TARGETS = {
    "synthetic": (8, 1),
    "chat": (2, 1),
    "chat_lower": (6, 1),
    "agent": (1, 1),
    "clean": (0, 0.7),
    "languages": (5, 2),
    "news": (10, 3),
}
MAX_READABLE_IN_A_LANGUAGE, MAX_MEGABYTES = 15, 1000
TIMED_SETS, MIN_SPEED_RATIO, MAX_GROWTH = ("chat", "agent"), 4, 12
# Stock Presidio takes minutes beyond this length, and refuses a million characters.
LONGEST_FOR_STOCK = 100_000
LONGEST = 300_000
# Goldsift loads Presidio only for a card number or an id, and py3langid only for foreign text.
WARM_UP = (
    "Hello from Quillon Vantreese, card 4012888888881881, qv@example.org, +44 20 7946 0000.\n"
    "Das Paket ist leider immer noch nicht angekommen."
)

Row = dict[str, Any]


@dataclass
class Run:
    texts: list[str]
    seconds: float
    start_up: float
    megabytes: float

    @property
    def whole(self) -> float:
        return self.start_up + self.seconds


@dataclass
class Side:
    name: str
    python: str

    def redact(self, rows: list[Row], warm_up: str = WARM_UP) -> Run:
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, "warm-up.jsonl"), Path(folder, "input.jsonl")]
            for file, content in zip(files, ([{"text": warm_up}], rows), strict=True):
                file.write_text("".join(conversations(content)), encoding="utf-8")
            script = Path(__file__).resolve().with_name("redaction_runs.py")
            one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            command = [self.python, "-P", str(script), self.name, *map(str, files)]
            output = subprocess.check_output(command, cwd=folder, env=os.environ | one_thread)
        *redacted, times = map(json.loads, output.splitlines())
        return Run([m["content"] for line in redacted for m in line["messages"]], **times)


def conversations(rows: list[Row]) -> Iterator[str]:
    """Consecutive rows of one `conv` are a conversation. Any other row is one by itself."""
    for number, (_, group) in enumerate(groupby(enumerate(rows), lambda r: r[1].get("conv", r[0]))):
        messages = [{"role": role_of(row), "content": row["text"]} for _, row in group]
        yield json.dumps({"id": f"c{number}", "messages": messages}) + "\n"


def role_of(row: Row) -> str:
    """A `tool_call` row holds a call's bare arguments, which the assistant wrote."""
    return str(row.get("role", "user")).replace("tool_call", "assistant")


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def load_scorer(corpus: Path) -> ModuleType:
    path = corpus.parent / "tools" / "score_redaction.py"
    spec = importlib.util.spec_from_file_location("score_redaction", path)
    assert spec
    assert spec.loader
    sys.modules[spec.name] = scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    return scorer


def measure_set(
    path: Path, sides: list[Side], scorer: ModuleType, stock_speeds: dict[str, float]
) -> Iterator[bool]:
    """`stock_speeds` gathers stock Presidio's KB/s on English, for the other languages' target."""
    name, rows = path.name.split(".")[0], read_rows(path)
    kilobytes = sum(len(row["text"].encode()) for row in rows) / 1000
    is_english = "lang" not in rows[0]
    sides = sides if is_english else sides[:1]
    runs = [side.redact(rows) for side in sides]
    score_of = scorer.score if is_english else scorer.score_characters
    scores = [score_of(rows, run.texts) for run in runs]
    for side, run, score in zip(sides, runs, scores, strict=True):
        print(
            f"{name:11}{side.name:9} readable {score.leak_percent:5.1f}% "
            f"({score.leaked.total()} of {score.identifiers.total()})  "
            f"destroyed {score.destroyed_percent:.2f}%  {kilobytes / run.seconds:.1f} KB/s a core  "
            f"start-up {run.start_up:.1f} s"
        )
    most_leaked, most_destroyed = TARGETS[name]
    yield check(f"{name}: readable %", scores[0].leak_percent, most=most_leaked)
    yield check(f"{name}: destroyed %", scores[0].destroyed_percent, most=most_destroyed)
    yield check(f"{name}: peak MB", runs[0].megabytes, most=MAX_MEGABYTES)
    if name == "languages":
        leaked, counts = scores[0].leaked, scores[0].identifiers
        worst = max(100 * leaked[language] / count for language, count in counts.items())
        yield check(f"{name}: readable % in the worst", worst, most=MAX_READABLE_IN_A_LANGUAGE)
    if not is_english and stock_speeds:
        ratio = kilobytes / runs[0].seconds / stock_speeds["chat"]
        yield check(f"{name}: times as fast as stock on English chat", ratio, least=1)
    if name in TIMED_SETS and len(runs) == 2:
        ours, stock = runs
        stock_speeds[name] = kilobytes / stock.seconds
        ratio = stock.seconds / ours.seconds
        yield check(f"{name}: times as fast", ratio, least=MIN_SPEED_RATIO)
        # Stock Presidio loads everything at once. Goldsift loads what this set makes it load.
        cold = sides[0].redact(rows, warm_up="Hello")
        print(
            f"    {name}: times as fast with both start-ups counted {stock.whole / cold.whole:.1f} "
            f"({cold.whole:.1f} s against {stock.whole:.1f} s for {kilobytes:.0f} KB; "
            f"Goldsift starts in {cold.start_up:.1f} s on English without a card number)"
        )


def long_message(corpus: Path, length: int) -> str:
    """Runs of eight words drawn at random: alike at every length, and with little repeated."""
    files = sorted((corpus / "pii").glob("*.tune.jsonl"))
    words = [word for file in files for row in read_rows(file) for word in row["text"].split()]
    draw = random.Random(length)
    starts = (draw.randrange(len(words)) for _ in range(length // 20))
    return " ".join(" ".join(words[start : start + 8]) for start in starts)[:length]


def measure_growth(corpus: Path, sides: list[Side], longest: int) -> Iterator[bool]:
    for side in sides:
        limit = longest if side.name == "goldsift" else LONGEST_FOR_STOCK
        lengths = [limit // 10**step for step in (2, 1, 0) if limit // 10**step >= 10_000]
        seconds = [side.redact([{"text": long_message(corpus, n)}]).seconds for n in lengths]
        for length, (short, long) in zip(lengths[1:], pairwise(seconds), strict=True):
            what = f"{side.name}: {length:,} characters ({long:.1f} s) against a tenth of them"
            if side.name == "goldsift":
                yield check(what, long / short, most=MAX_GROWTH)
            else:
                print(f"    {what} {long / short:.2f}")


def check(what: str, value: float, *, least: float = 0, most: float = float("inf")) -> bool:
    is_met = least <= value <= most
    target = f"at least {least}" if least else f"at most {most}"
    print(f"    {what} {value:.2f}, target {target}: {'met' if is_met else 'MISSED'}", flush=True)
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stock-python", help="has presidio-analyzer and en_core_web_lg")
    parser.add_argument("--split", choices=("report", "tune"), default="report")
    parser.add_argument("--only", choices=("sets", "growth"))
    parser.add_argument(
        "--to-size-limit",
        action="store_true",
        help=f"measure growth up to {LONGEST_CONVERSATION:,} characters, not {LONGEST:,}",
    )
    options = parser.parse_args()
    if not os.environ.get("GOLDSIFT_CORPUS"):
        parser.error("Set GOLDSIFT_CORPUS to the folder that holds pii/.")
    corpus = Path(os.environ["GOLDSIFT_CORPUS"]).resolve()
    sides = [Side("goldsift", sys.executable)]
    if options.stock_python:
        sides.append(Side("stock", str(Path(options.stock_python).absolute())))
    met: list[bool] = []
    stock_speeds: dict[str, float] = {}
    for name in TARGETS if options.only != "growth" else ():
        if (path := corpus / "pii" / f"{name}.{options.split}.jsonl").exists():
            met += measure_set(path, sides, load_scorer(corpus), stock_speeds)
    if options.only != "sets":
        met += measure_growth(
            corpus, sides, LONGEST_CONVERSATION if options.to_size_limit else LONGEST
        )
    return 0 if met and all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
