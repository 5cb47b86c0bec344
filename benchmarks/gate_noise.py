"""How often the gate calls a drop, on 60 simulated cases that each pass 90% of 3 attempts.

    python benchmarks/gate_noise.py

Each row is 4,000 seeded pairs of a baseline and a run, decided by the gate's own comparison with
its default tolerance. Exits with 1 if noise alone raises over 5% alarms, or if a drop of 15 points
is caught less than 90% of the time.
"""

import random
import statistics
import sys

from curation.gate.comparison import USUAL_TOLERANCE, weigh
from curation.model.run_report import Comparison, Tally

RUNS, CASES, ATTEMPTS, USUAL = 4_000, 60, 3, 0.9
STEADY = [USUAL] * CASES
SCENES = {
    "no change": STEADY,
    "15 points, spread evenly": [USUAL - 0.15] * CASES,
    "15 points, in ten cases": [0.0] * 10 + STEADY[10:],
}


def tally(chance: float, time_outs: float, random_: random.Random) -> Tally:
    scored = sum(random_.random() >= time_outs for _ in range(ATTEMPTS))
    passes = sum(random_.random() < chance for _ in range(scored))
    return Tally(passes=passes, fails=scored - passes, errors=ATTEMPTS - scored)


def simulate(chances: list[float], time_outs: float) -> list[Comparison]:
    random_, found = random.Random(1935), []
    for _ in range(RUNS):
        pairs = [(tally(USUAL, time_outs, random_), tally(p, time_outs, random_)) for p in chances]
        scored = [pair for pair in pairs if all(each.errors < ATTEMPTS for each in pair)]
        found.append(weigh(scored, noisy=False, tolerance=USUAL_TOLERANCE))
    return found


def share_dropped(found: list[Comparison]) -> float:
    return sum(each.dropped for each in found) / len(found)


def main() -> int:
    missed, steady = False, []
    print(f"{'Called a drop':<28}{'no time-outs':>14}{'a tenth':>10}")
    for name, chances in SCENES.items():
        runs = [simulate(chances, time_outs) for time_outs in (0, 0.1)]
        shares, steady = [share_dropped(each) for each in runs], steady or runs[0]
        print(f"{name:<28}{shares[0]:>14.1%}{shares[1]:>10.1%}")
        missed |= max(shares) > 0.05 if chances is STEADY else min(shares) < 0.9
    said = statistics.median(each.detectable_drop or 1 for each in steady)
    caught = share_dropped(simulate([USUAL - said] * CASES, 0))
    print(f"Said to be detectable: {100 * said:.1f} points, which is caught {caught:.1%}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
