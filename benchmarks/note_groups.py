"""How well category suggestions recover the known groups of model-written notes.

    python benchmarks/note_groups.py

The grouping was tuned on one file of notes, and the other is held out. It is compared with the
earlier grouping by letters, which is read from this repository's history. The adjusted Rand index
is 1 for the known groups and 0 for chance, and a note in no group counts as a group of its own.
Exits with 1 if the target is missed.
"""

import random
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix

from curation.redaction.ner.embedder import SentenceEmbedder
from curation.redaction.ner.model import shared_model
from curation.review.note_clusters import MAX_NOTES, cluster_notes

HERE = Path(__file__).parent
BY_LETTERS = "73477a0:curation/review/note_clusters.py"
MIN_GAIN, PARTS, ODD = 0.3, 20, "odd"

Faults = dict[str, list[str]]
Method = Callable[[Sequence[str]], Sequence[Sequence[int]]]


def by_letters() -> Method:
    source = subprocess.check_output(["git", "show", BY_LETTERS], cwd=HERE, text=True)
    module = sys.modules["by_letters"] = ModuleType("by_letters")
    exec(source, vars(module))
    return lambda notes: [each.members for each in module.cluster_notes(notes)]


def parts_of(faults: Faults) -> Iterator[Faults]:
    """Small, uneven sets, as after a first hour of review."""
    chance, named = random.Random(0), [name for name in faults if name != ODD]
    for _ in range(PARTS):
        some = chance.sample(named, chance.randint(2, min(6, len(named))))
        part = {n: chance.sample(faults[n], chance.randint(3, len(faults[n]))) for n in some}
        yield part | {ODD: chance.sample(faults[ODD], chance.randint(0, min(6, len(faults[ODD]))))}


def repeated(faults: Faults) -> Faults:
    """A team that keeps to four wordings for each fault."""
    chance = random.Random(0)
    return {
        name: notes if name == ODD else chance.choices(notes[:4], k=chance.randint(5, 20))
        for name, notes in faults.items()
    }


def measured(method: Method, sets: Sequence[Faults]) -> tuple[float, float, float]:
    """The mean index, and the precision and recall of the pairs of notes that share a group."""
    indexes, pairs = [], np.zeros((2, 2))
    for faults in sets:
        notes = [note for each in faults.values() for note in each]
        known = [note if name == ODD else name for name in faults for note in faults[name]]
        number = {at: -1 - n for n, group in enumerate(method(notes)) for at in group}
        found = [number.get(at, at) for at in range(len(notes))]
        indexes.append(adjusted_rand_score(known, found))
        pairs += pair_confusion_matrix(known, found)
    return float(np.mean(indexes)), pairs[1, 1] / pairs[:, 1].sum(), pairs[1, 1] / pairs[1].sum()


def main() -> int:
    embedder = SentenceEmbedder(shared_model(None))
    by_meaning = partial(cluster_notes, embedder=embedder)
    methods: dict[str, Method] = {"letters": by_letters(), "meaning": by_meaning}
    index = {}
    for name in ("tune", "held_out"):
        whole = list(tomllib.loads((HERE / f"note_groups_{name}.toml").read_text("utf-8")).values())
        notes = [note for faults in whole for each in faults.values() for note in each]
        print(f"{name}: {len(notes)} notes on {sum(len(each) - 1 for each in whole)} faults")
        parts = [part for faults in whole for part in parts_of(faults)]
        english = [{n: list(filter(embedder.is_english, f[n])) for n in f} for f in whole]
        sizes = {"whole": whole, "parts": parts, "taken for English": english}
        # The last application's faults share one topic.
        sizes |= {"one topic": whole[-1:], "repeated": list(map(repeated, whole))}
        for size, sets in sizes.items():
            for by, method in methods.items():
                index[name, size, by], precision, recall = measured(method, sets)
                print(
                    f"  {size}, by {by}: index {index[name, size, by]:.2f}, "
                    f"precision {precision:.0%}, recall {recall:.0%}"
                )
    many = [f"{notes[n % len(notes)]}, in turn {n // len(notes)}" for n in range(MAX_NOTES)]
    for turn in ("first", "again"):
        start = time.process_time()
        by_meaning(many)
        print(f"{MAX_NOTES:,} notes, {turn}: {time.process_time() - start:.1f} s of one core")
    gain = index["held_out", "whole", "meaning"] - index["held_out", "whole", "letters"]
    return int(gain < MIN_GAIN)


if __name__ == "__main__":
    sys.exit(main())
