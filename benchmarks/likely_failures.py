"""How many real failures the "likely failures" hold, beside what a random draw holds on average.

    GOLDSIFT_CORPUS=DATA python benchmarks/likely_failures.py

Exits with 1 if a target is missed.
"""

import csv
import json
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from curation.logs.files.locations import InputFile, input_file
from curation.model.people import Actor
from curation.model.queue import QueuePlan
from curation.model.rubric_answers import AnswerRow
from curation.model.sampling import SamplePlan, Size
from curation.sampling.catalog.scan import Logs
from curation.workspace import create_workspace
from curation.workspace.conversations import import_logs
from curation.workspace.core import Context
from curation.workspace.judges import import_verdicts
from curation.workspace.queues import create_queue, describe_queue
from curation.workspace.review.label_tables import import_label_rows

MIN_GAIN_BY_JUDGE = 4
LABELLED, PICKED, SEEDS = 30, 20, 10
RUBRIC = """
[[questions]]
key = "{key}"
prompt = "Is it right?"
"""


def draw(context: Context, name: str, rubric: str, size: int, **plan: object) -> list[str]:
    settings = {"size": Size.parse(size), "seed": 1} | plan
    create_queue(context, QueuePlan(name=name, rubric=rubric), SamplePlan.model_validate(settings))
    return [item.id for item in describe_queue(context, name).items]


def workspace(folder: Path, records: list[dict[str, object]], questions: list[str]) -> Context:
    """The records hold only ids and messages, so no outcome can be a feature."""
    context = create_workspace(folder, Actor(name="benchmark"))
    for key in questions:
        (folder / "rubrics" / f"{key}.toml").write_text(RUBRIC.format(key=key))
    log = "\n".join(map(json.dumps, records)).encode()
    import_logs(context, Logs([InputFile.in_memory("log.jsonl", log)]))
    return context


def lines_of(file: Path) -> list[dict[str, object]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def by_judge(corpus: Path, folder: Path) -> bool:
    """An item fails where most of its human raters gave faithfulness 1 or 2 of 4."""
    mtrag, votes = corpus / "agreement" / "mtrag", defaultdict(list)
    with (mtrag / "humans.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            if row["question"] == "faithfulness":
                votes[row["item_id"]].append(int(row["answer"]) <= 2)
    failed = {name: mean(each) > 0.5 for name, each in votes.items()}
    items = [each for file in sorted(mtrag.glob("items-*.jsonl")) for each in lines_of(file)]
    records = [{"id": each["item_id"], "messages": each["messages"]} for each in items]
    context = workspace(folder, records, ["faithfulness"])
    import_verdicts(context, input_file(mtrag / "judges.csv"))
    plan = {
        "strategy": "likely-failures",
        "judge": "ragas_faithfulness",
        "question": "faithfulness",
    }
    found = sum(failed[name] for name in draw(context, "q", "faithfulness", 50, **plan))
    expected = 50 * mean(failed.values())
    print(f"MTRAG: {found} failures in 50, against {expected:.1f}: {found / expected:.1f} times")
    return found >= MIN_GAIN_BY_JUDGE * expected


def by_model(corpus: Path, folder: Path) -> bool:
    """Each seed labels a random queue from `reward`, under a question of its own, and learns."""
    runs = lines_of(corpus / "conversations" / "tau_airline.jsonl")
    failed = {f"run-{number}": not run["reward"] for number, run in enumerate(runs)}
    records = [
        {"id": name, "messages": run["traj"]} for name, run in zip(failed, runs, strict=True)
    ]
    keys = [f"solved{seed}" for seed in range(SEEDS)]
    context, shares = workspace(folder, records, keys), []
    for seed, key in enumerate(keys):
        labelled = draw(context, key, key, LABELLED, seed=seed)
        answers = {name: "no" if failed[name] else "yes" for name in labelled}
        rows = [
            AnswerRow(item_id=n, rater="reward", question=key, answer=answers[n]) for n in answers
        ]
        import_label_rows(context, key, rows)
        picked = draw(context, f"{key} next", key, PICKED, strategy="likely-failures", question=key)
        rest = [fails for name, fails in failed.items() if name not in labelled]
        shares.append((mean(failed[name] for name in picked), mean(rest)))
    learnt, at_random = (mean(each) for each in zip(*shares, strict=True))
    wins = sum(one > other for one, other in shares)
    print(f"Airline: {learnt:.0%} failures, against {at_random:.0%}; ahead in {wins} of {SEEDS}")
    return learnt > at_random


if __name__ == "__main__":
    data = Path(os.environ.get("GOLDSIFT_CORPUS") or sys.exit("Set GOLDSIFT_CORPUS."))
    with tempfile.TemporaryDirectory() as scratch:
        met = [each(data, Path(scratch, each.__name__)) for each in (by_judge, by_model)]
    sys.exit(not all(met))
