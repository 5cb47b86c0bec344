"""How well words, the encoder and both together serve `--like` and varied draws.

    GOLDSIFT_CORPUS=DATA python benchmarks/similar_conversations.py

Each set has a known topic for each conversation. "Like" is the share of a conversation's nearest
neighbours that have its topic, with as many neighbours as the topic has other conversations.
"Varied" is the share of topics in a draw with one item for each topic, averaged over seeds.
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from curation.logs.normalize.messages import read_messages
from curation.model.conversation import Transcript
from curation.redaction.ner.model import shared_model
from curation.sampling.strategies import similarity
from curation.sampling.strategies.similarity import Neighbours, text_of, typical_of_clusters

SEEDS = 10
words_as_points = similarity._topics

Topics = list[tuple[object, str]]


def text(messages: list[Any]) -> str:
    return text_of(Transcript(messages=read_messages(messages)))


def sets(corpus: Path) -> Iterator[tuple[str, Topics]]:
    def lines(name: str) -> list[Any]:
        return [json.loads(line) for line in (corpus / name).read_text("utf-8").splitlines()]

    runs = lines("conversations/tau_airline.jsonl")
    yield "tau-bench, by task", [(each["task_id"], text(each["traj"])) for each in runs]
    # A later turn repeats the earlier ones, so each item is cut to its own question and answer.
    turns = lines("agreement/mtrag/items-gpt-4o.jsonl")
    yield "MTRAG, by chat", [(x["conversation_id"], text(x["messages"][-2:])) for x in turns]
    tasks = {(x["instruction"], x["input"]): x for x in lines("agreement/pandalm/items.jsonl")}
    yield (
        "PandaLM, by app",
        [(x["app"], f"{x['instruction']}\n{x['input']}\n{x['response1']}") for x in tasks.values()],
    )
    chats = json.loads((corpus / "conversations/sharegpt_glaive_toolcall.json").read_bytes())
    said = {
        "\n".join(x["value"] for x in chat["conversations"] if x["from"] in ("human", "gpt")): tools
        for chat in chats
        if (tools := json.loads(chat["tools"] or "[]"))
    }
    yield "Glaive, by tool", [(tools[0]["name"], each) for each, tools in said.items()]


def like(topics: Any, alike: Any) -> float:
    np.fill_diagonal(alike, -2)
    return float(
        np.mean(
            [
                np.mean(topics[np.argsort(-row)[:others]] == topic)
                for row, topic in zip(alike, topics, strict=True)
                if (others := np.sum(topics == topic) - 1)
            ]
        )
    )


def varied(topics: Any, texts: Sequence[str]) -> float:
    count = len(set(topics))
    draws = (typical_of_clusters(texts, count, seed) for seed in range(SEEDS))
    return float(np.mean([len({topics[at] for at, _ in each}) / count for each in draws]))


def main() -> None:
    encoder = shared_model(None).encoder
    for name, known in sets(Path(os.environ["GOLDSIFT_CORPUS"])):
        topics, texts = np.array([str(topic) for topic, _ in known]), [each for _, each in known]
        scorers, start = [Neighbours(each, texts) for each in texts], time.process_time()
        by_words = np.array([score(texts) for score in scorers])
        counted = time.process_time()
        meanings = encoder.embeddings(texts)
        each_ms = 1000 / len(texts)
        print(
            f"{name}: {len(texts)} conversations, {len(set(topics))} topics. Each takes "
            f"{(counted - start) * each_ms / len(texts):.2f} ms by words, and "
            f"{(time.process_time() - counted) * each_ms:.0f} ms by meaning."
        )
        by_meaning = meanings @ meanings.T
        for way, (alike, points) in {
            "words": (by_words, words_as_points),
            "meaning": (by_meaning, lambda *_, m=meanings: m),
            # The mean, as `with_meaning` takes it, without encoding every text for every example.
            "both": (
                (by_words + by_meaning) / 2,
                lambda *given, m=meanings: np.hstack([words_as_points(*given), m]),
            ),
        }.items():
            with patch.object(similarity, "_topics", points):
                print(
                    f"  {way}: like {like(topics, alike):.0%}, varied {varied(topics, texts):.0%}"
                )


if __name__ == "__main__":
    main()
