"""How close the 8-bit encoder's embeddings are to those of the published model at full precision.

    pip install "tokenizers>=1"
    GOLDSIFT_CORPUS=DATA python benchmarks/embedding_fidelity.py FOLDER

FOLDER holds the model's published `model.safetensors` and `tokenizer.json`. They are run here as
its configuration describes: a BERT with mean pooling. Exits with 1 if the target is missed.
"""

import json
import os
import sys
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from curation.redaction.ner.model import shared_model

MIN_COSINE = 0.98
LAYERS, HEADS, LONGEST = 12, 12, 128
SENTENCES = [
    "Your refund of $40 has been approved and will arrive in five days.",
    "Your refund of $40 has not been approved and will not arrive.",
    "Your refund of $4 has been approved and will arrive in five days.",
    "We approved the $40 refund. Expect it within five days.",
    "Ihre Rückerstattung von 40 $ wurde genehmigt und kommt in fünf Tagen an.",
    "您的40美元退款已获批准，将在五天内到账。",
    "Ваш возврат одобрен и поступит через пять дней.",
    "تمت الموافقة على استرداد أموالك.",
    "Our shop opens at nine on weekdays.",
]


def published_embedding(weights: dict[str, Any], ids: list[int]) -> Any:
    def linear(values: Any, name: str) -> Any:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(values: Any, name: str) -> Any:
        centred = values - values.mean(-1, keepdims=True)
        scaled = centred / np.sqrt(values.var(-1, keepdims=True) + 1e-12)
        return scaled * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": list(range(len(ids))), "token_type": [0] * len(ids)}
    given = sum(weights[f"embeddings.{kind}_embeddings.weight"][at] for kind, at in rows.items())
    hidden = normalised(given, "embeddings")
    for name in (f"encoder.layer.{number}" for number in range(LAYERS)):
        parts = (linear(hidden, f"{name}.attention.self.{p}") for p in ("query", "key", "value"))
        query, key, value = (each.reshape(len(ids), HEADS, -1).swapaxes(0, 1) for each in parts)
        attention = softmax(query @ key.swapaxes(1, 2) / key.shape[-1] ** 0.5, axis=-1)
        attended = (attention @ value).swapaxes(0, 1).reshape(hidden.shape)
        attended = linear(attended, f"{name}.attention.output.dense")
        hidden = normalised(hidden + attended, f"{name}.attention.output")
        wide = linear(hidden, f"{name}.intermediate.dense")
        narrow = linear(wide * (1 + erf(wide / 2**0.5)) / 2, f"{name}.output.dense")
        hidden = normalised(hidden + narrow, f"{name}.output")
    return hidden.mean(0) / np.linalg.norm(hidden.mean(0))


def main() -> int:
    from tokenizers import Tokenizer  # type: ignore[import-not-found]

    folder, corpus = Path(sys.argv[1]), Path(os.environ["GOLDSIFT_CORPUS"])
    lines = (corpus / "agreement/mtrag/items-gpt-4o.jsonl").read_text("utf-8").splitlines()
    texts = SENTENCES + [json.loads(line)["messages"][-1]["content"] for line in lines[::4]]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    weights = load_file(folder / "model.safetensors")
    rows = (list(tokenizer.encode(text).ids) for text in texts)
    cut = ([*ids[:-1][: LONGEST - 1], ids[-1]] for ids in rows)
    theirs = np.array([published_embedding(weights, ids) for ids in cut])
    ours = shared_model(None).encoder.embeddings(texts)
    cosines = (ours * theirs).sum(axis=1)
    pairs = combinations(range(len(texts)), 2)
    gaps = [abs(ours[a] @ ours[b] - theirs[a] @ theirs[b]) for a, b in pairs]
    print(f"{len(texts)} texts. Cosine: mean {cosines.mean():.4f}, lowest {cosines.min():.4f}")
    print(f"Closeness of two texts differs by {np.mean(gaps):.3f}, and at most {max(gaps):.3f}")
    for place, text in enumerate(SENTENCES):
        print(
            f"{theirs[0] @ theirs[place]:.3f} published, {ours[0] @ ours[place]:.3f} ours: {text}"
        )
    return int(cosines.min() < MIN_COSINE)


if __name__ == "__main__":
    sys.exit(main())
