"""How often a judge of a question that no answer passes gets each trust status, by simulation.

A judge gives people's answer with some probability, and otherwise a guess that is drawn like their
answers. Its true kappa is then that probability, whatever the distance.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable

import numpy as np

from curation.agreement.calibration.accuracy import LabelledSample, judge_figures
from curation.agreement.calibration.trust_status import assess, kappa_bar
from curation.agreement.options import Options
from curation.agreement.rates.sample_design import Design
from curation.model.rubric import Question
from curation.model.rubric_answers import ERROR

Random = np.random.Generator
Draw = Callable[[Random, int], list[str]]
Judge = Callable[[Random, list[str], Draw], list[str]]

ITEMS = (10, 30, 100, 300)
FAULTS = ("late", "rude", "wrong")


def _question(kind: str, **fields: object) -> Question:
    return Question.model_validate({"key": "q", "prompt": "?", "kind": kind, **fields})


def _among(question: Question, shares: list[float]) -> tuple[Question, Draw]:
    chances = np.array(shares) / sum(shares)
    return question, lambda random, n: random.choice(question.options, n, p=chances).tolist()


def _faults(random: Random, n: int) -> list[str]:
    chosen = random.random((n, len(FAULTS))) < 0.3
    return [";".join(np.compress(row, FAULTS)) or "none" for row in chosen]


QUESTIONS: dict[str, tuple[Question, Draw]] = {
    "preference": _among(_question("preference"), [45, 45, 10]),
    "skewed choice": _among(_question("choice", options=list("xyz")), [85, 10, 5]),
    "scale 0 to 10": _among(
        _question("scale", options=list(range(11))), [1, 1, 1, 2, 3, 5, 8, 12, 14, 9, 5]
    ),
    "multi": (_question("multi", options=FAULTS), _faults),
    "count": (_question("number"), lambda random, n: [*map(str, random.poisson(3, n))]),
    "long-tailed number": (
        _question("number"),
        lambda random, n: [str(int(each)) for each in random.lognormal(3, 1, n)],
    ),
}


def knowing(share: float, errors: float = 0) -> Judge:
    def judge(random: Random, people: list[str], draw: Draw) -> list[str]:
        said = np.where(random.random(len(people)) < share, people, draw(random, len(people)))
        return np.where(random.random(len(people)) < errors, ERROR, said).tolist()

    return judge


# A judge that always flips is the constant one that says tie.
USELESS: dict[str, Judge] = {
    "constant": lambda random, people, draw: draw(random, 1) * len(people),
    "random": knowing(0),
}
OTHERS: dict[str, Judge] = {
    "right, but fails on half": knowing(1, errors=0.5),
    **{f"kappa {each:g}": knowing(each) for each in (0.4, kappa_bar(), 0.8, 0.9)},
}


def standings(name: str, judge: Judge, items: int, repeats: int) -> Counter[str]:
    (question, draw), random = QUESTIONS[name], np.random.default_rng(items)
    options, ids, found = Options.of(question), [*map(str, range(items))], Counter[str]()
    for _ in range(repeats):
        people = draw(random, items)
        answers = (dict(zip(ids, x, strict=True)) for x in (people, judge(random, people, draw)))
        sample = LabelledSample(Design.random(ids), *answers, options=options)
        found[assess(judge_figures([sample], options.sides)).standing] += 1
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--only", nargs="+", default=[""], help="Questions whose name starts so.")
    arguments, missed = parser.parse_args(), False
    print(f"Percent trusted / not trusted, at {', '.join(map(str, ITEMS))} items")
    for name in (each for each in QUESTIONS if each.startswith(tuple(arguments.only))):
        print(name)
        for title, judge in (USELESS | OTHERS).items():
            found = [standings(name, judge, items, arguments.repeats) for items in ITEMS]
            shares = (
                "/".join(f"{100 * x[key] / x.total():.1f}" for key in ("trusted", "not_trusted"))
                for x in found
            )
            print(f"  {title:26}{''.join(f'{each:>13}' for each in shares)}", flush=True)
            missed |= title in USELESS and any(each["trusted"] for each in found)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
