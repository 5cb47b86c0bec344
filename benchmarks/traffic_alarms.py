"""How often `traffic --check` raises an alarm, on simulated days of traffic.

    python benchmarks/traffic_alarms.py [RUNS]

Each run is seeded, has two models, three signals, latency, tokens and cost, and is decided by the
command's own check. Exits with 1 if steady traffic raises an alarm in over 1% of checks, if a scene
of `RISEN` is ever called steady, or if from 200 conversations a day it is flagged in less than
99% of checks. The other scenes have no target, and show where the check's power ends.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from curation.sampling.catalog.signals import BIT
from curation.sampling.traffic.alarms import check_traffic

DAY, USUAL = 86_400, 0.02
CLIMB = list(np.linspace(USUAL, 0.4, 30))
VARIES = 0.1
# Each scene's error rate by day, the days on which it is checked, how much every measure varies
# from day to day, and what each day's latency is multiplied by.
Scenes = dict[str, tuple[Any, ...]]
STEADY: Scenes = {
    "steady and even, days 2 to 20": ([USUAL] * 20, (2, 5, 10, 20)),
    "steady, days 2 to 5": ([USUAL] * 5, (2, 3, 4, 5), VARIES),
    "steady, days 7 to 60": ([USUAL] * 60, (7, 14, 28, 60), VARIES),
}
RISEN: Scenes = {
    "jump to 40%, its days 1 to 90": ([USUAL] * 7 + [0.4] * 90, (8, 10, 30, 97), VARIES),
    "jump to 40% after one day": ([USUAL] + [0.4] * 90, (2, 4, 30, 91), VARIES),
    "climb to 40%, from 20% on": (CLIMB + [0.4] * 30, (15, 22, 30, 60), VARIES),
    "relapse to 40%": ([0.4] * 3 + [USUAL] * 2 + [0.4] * 25, (6, 8, 15, 30), VARIES),
    "latency tripled, its days 1 to 30": (
        [USUAL] * 37,
        (8, 10, 20, 37),
        VARIES,
        [1] * 7 + [3] * 30,
    ),
}
OTHERS: Scenes = {
    "3 to 20 days after an incident": (
        [USUAL] * 7 + [0.4] * 3 + [USUAL] * 20,
        (13, 15, 20, 30),
        VARIES,
    ),
    "jump to 6%, its days 7 to 30": ([USUAL] * 14 + [0.06] * 30, (21, 28, 35, 44), VARIES),
    "latency up by half, days 3 to 30": (
        [USUAL] * 44,
        (17, 21, 30, 44),
        VARIES,
        [1] * 14 + [1.5] * 30,
    ),
}


def traffic(
    errors: Sequence[float], a_day: int, chance: np.random.Generator, varies: float, slow: Any
) -> pd.DataFrame:
    days = np.repeat(np.arange(len(errors)), a_day)
    shares: dict[str, Any] = {"error": np.array(errors)[days], "refusal": 0.08, "cut_off": 0.005}

    def daily() -> Any:
        return chance.lognormal(0, varies, len(errors))[days]

    tokens = (chance.integers(50, 900, len(days)) * daily()).round()
    latency = chance.lognormal(7, 0.6, len(days)) * daily() * np.resize(slow, len(errors))[days]
    return pd.DataFrame(
        {
            "start": days * float(DAY),
            "model": chance.choice(["small", "large"], len(days), p=[0.7, 0.3]),
            "signals": sum(
                BIT[name] * (chance.random(len(days)) < p * daily()) for name, p in shares.items()
            ),
            # A twentieth of the requests meet a time-out, so many values are equal.
            "latency_ms": np.minimum(latency.round(), 2_900),
            "tokens": tokens,
            "cost_usd": tokens * 2e-6,
            "duration": np.nan,
        }
    )


def outcomes(
    errors: Sequence[float],
    days: Iterable[int],
    varies: float = 0,
    slow: Any = 1,
    *,
    a_day: int,
    runs: int,
) -> Counter[str]:
    chance, found = np.random.default_rng([a_day, len(errors)]), Counter[str]()
    for _ in range(runs):
        rows = traffic(errors, a_day, chance, varies, slow)
        found.update(check_traffic(rows[rows["start"] < day * DAY], "day").outcome for day in days)
    return found


def main(runs: int = 5) -> int:
    missed, calm = False, Counter[str]()
    print(f"{'':<34}{'a day':>6}{'checks':>8}{'rose':>8}{'cannot tell':>13}{'steady':>8}")
    for name, scene in (STEADY | RISEN | OTHERS).items():
        for a_day in (50, 200, 2_000):
            found = outcomes(*scene, a_day=a_day, runs=runs * (5 if name in STEADY else 1))
            rose, unsure, steady = (
                found[each] / found.total() for each in ("rose", "cannot_tell", "steady")
            )
            print(
                f"{name:<34}{a_day:>6}{found.total():>8}{rose:>8.1%}{unsure:>13.1%}{steady:>8.1%}"
            )
            calm.update(found if name in STEADY else ())
            missed |= name in RISEN and (steady > 0 or (a_day >= 200 and rose < 0.99))
    print(f"Steady traffic raised {calm['rose']} alarms in {calm.total()} checks.")
    return int(missed or calm["rose"] > 0.01 * calm.total())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
