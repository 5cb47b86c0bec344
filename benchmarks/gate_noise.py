"""How often the gate gives anything but a pass, on simulated applications with 3 attempts a case.

    python benchmarks/gate_noise.py [RUNS]

Each figure is from seeded pairs of a baseline and a run, 2,000 by default, decided by the gate's
own tests and retries with the default tolerance. Exits with 1 if an unchanged application misses
a pass in over 5% of runs, or if a drop or a broken case is caught less than 90% of the time.
"""

import statistics
import sys
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from curation.gate.comparison import MAX_MISSING, USUAL_TOLERANCE
from curation.gate.noise import CaseAttempts, compare_attempts
from curation.gate.runner import next_round
from curation.model.run_report import Tally

SIZES = (10, 30, 60, 200, 1000)
Chances = list[float]


class Scene(NamedTuple):
    """`usual` is each case's chance of a pass, or None for a mix of easy and hard cases."""

    usual: float | None = 0.9
    change: Callable[[Chances], Chances] | None = None
    attempts: int = 3
    time_outs: float = 0
    live: bool = False


def evenly(drop: float) -> Callable[[Chances], Chances]:
    return lambda chances: [each - drop for each in chances]


def in_a_sixth(chances: Chances) -> Chances:
    return [0.0 if place % 6 == 0 else each for place, each in enumerate(chances)]


def in_one(chances: Chances) -> Chances:
    """The first case always passes in the baseline, and never afterwards."""
    chances[0] = 1.0
    return [0.0, *chances[1:]]


UNCHANGED = {
    "90%, recorded": Scene(),
    "70%, recorded": Scene(0.7),
    "50%, recorded": Scene(0.5),
    "easy and hard, recorded": Scene(None),
    "easy and hard, called": Scene(None, live=True),
    "90%, called, a tenth time out": Scene(time_outs=0.1, live=True),
}
CHANGED = {
    "one case breaks, 10 recorded": Scene(0.7, in_one, attempts=10),
    "one case breaks, called": Scene(0.7, in_one, live=True),
}
DROPS = {"15 points, spread evenly": evenly(0.15), "15 points, in ten cases": in_a_sixth}


@cache
def tally(passes: int, fails: int, errors: int) -> Tally:
    return Tally(passes=passes, fails=fails, errors=errors)


class Simulation:
    def __init__(self, scene: Scene, cases: int) -> None:
        self.scene, self.cases, self.random = scene, cases, np.random.default_rng(1935)

    def passes(self) -> bool:
        chances, baseline, run = self.two_runs()
        errors, attempts = sum(e.errors for e in run), sum(e.attempts for e in run)
        if errors > MAX_MISSING * attempts or any(each.score is None for each in run):
            return False
        if any(b.score is None and a.fails for b, a in zip(baseline, run, strict=True)):
            return False
        rows = zip(chances, baseline, run, strict=True)
        compared = [(chance, CaseAttempts(b, a)) for chance, b, a in rows if b.score is not None]
        while True:
            found, falls = compare_attempts(
                [c for _, c in compared], noisy=True, tolerance=USUAL_TOLERANCE
            )
            if found.dropped or "broken" in falls.values():
                return False
            among = len(compared)
            if not self.scene.live or not any(next_round(case, among) for _, case in compared):
                return not falls and not found.drop_in_doubt
            compared = [(chance, self.retried(chance, case, among)) for chance, case in compared]

    def two_runs(self) -> tuple[Chances, list[Tally], list[Tally]]:
        usual, change = self.scene.usual, self.scene.change
        before = [usual] * self.cases if usual else self.random.beta(2, 0.5, self.cases).tolist()
        after = change(before) if change else before
        return after, self.run(before), self.run(after)

    def run(self, chances: Chances) -> list[Tally]:
        tallies = self.tried(chances, self.scene.attempts)
        return [
            self.added(each, chance, each.errors)
            if self.scene.live and each.errors == each.attempts
            else each
            for each, chance in zip(tallies, chances, strict=True)
        ]

    def retried(self, chance: float, case: CaseAttempts, among: int) -> CaseAttempts:
        more = next_round(case, among)
        return case._replace(retried=self.added(case.retried, chance, more)) if more else case

    def added(self, made: Tally | None, chance: float, attempts: int) -> Tally:
        made, [new] = made or Tally(), self.tried([chance], attempts)
        return tally(made.passes + new.passes, made.fails + new.fails, made.errors + new.errors)

    def tried(self, chances: Chances, attempts: int) -> list[Tally]:
        scored = self.random.binomial(attempts, 1 - self.scene.time_outs, len(chances))
        passes = self.random.binomial(scored, chances)
        counts = zip(passes.tolist(), scored.tolist(), strict=True)
        return [tally(passed, of - passed, attempts - of) for passed, of in counts]


def share_not_passed(scene: Scene, cases: int, runs: int) -> float:
    simulation = Simulation(scene, cases)
    return sum(not simulation.passes() for _ in range(runs)) / runs


def said_to_be_detectable(cases: int) -> float:
    simulation, said = Simulation(Scene(), cases), []
    for _ in range(100):
        _, baseline, run = simulation.two_runs()
        found, _ = compare_attempts(
            [*map(CaseAttempts, baseline, run)], noisy=True, tolerance=USUAL_TOLERANCE
        )
        said.append(found.detectable_drop or 1)
    return statistics.median(said)


def main(runs: int) -> int:
    missed = False
    print(f"{'Not a pass, by number of cases':<34}" + "".join(f"{each:>8,}" for each in SIZES))
    for name, scene in (UNCHANGED | CHANGED).items():
        shares = [share_not_passed(scene, n, runs // 10 if scene.change else runs) for n in SIZES]
        print(f"{name:<34}" + "".join(f"{each:>8.1%}" for each in shares), flush=True)
        missed |= min(shares) < 0.9 if scene.change else max(shares) > 0.05
    print(f"\n{'Not a pass, of 60 cases at 90%':<34}{'no time-outs':>14}{'a tenth':>10}")
    for name, change in DROPS.items():
        shares = [share_not_passed(Scene(0.9, change, time_outs=t), 60, runs) for t in (0, 0.1)]
        print(f"{name:<34}{shares[0]:>14.1%}{shares[1]:>10.1%}")
        missed |= min(shares) < 0.9
    said = said_to_be_detectable(60)
    caught = share_not_passed(Scene(0.9, evenly(said)), 60, runs)
    print(f"Said to be detectable: {100 * said:.1f} points, which is caught {caught:.1%}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000))
