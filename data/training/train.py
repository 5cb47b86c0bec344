"""Train the tagger's head on generated text, and write it into the package.

    pip install -e '.[training]'
    python data/training/train.py

The encoder stays as published. Its features take about 6 GB of memory.
"""

import argparse
import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from generate import Example, examples
from torch import Tensor, nn

from curation.redaction.ner import model_files, tagger
from curation.redaction.ner.encoder import MAX_TOKENS, Encoder

SEED, EXAMPLES, PASSES = 1, 90_000, 3
_WIDTH, _TOKENS_A_STEP, _SHAPES = 192, 768, 6

# For each length, the inputs and the tags of all examples of that length.
Data = dict[int, tuple[Tensor, Tensor]]


class Head(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.features = nn.Linear(inputs - _SHAPES, _WIDTH)
        self.shapes = nn.Linear(_SHAPES, _WIDTH)
        self.context = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.tags = nn.Linear(2 * _WIDTH, len(tagger.TAGS))
        self.dropout = nn.Dropout(0.2)

    def forward(self, given: Tensor) -> Tensor:
        features = self.features(given[..., :-_SHAPES])
        if self.training:
            # With some tokens hidden, it learns to judge a word by its neighbours too.
            features = features * (torch.rand(*features.shape[:2], 1) > 0.05)
        own = self.dropout(nn.functional.gelu(features + self.shapes(given[..., -_SHAPES:])))
        return self.tags(torch.cat([own, self.dropout(self.context(own)[0])], dim=-1))


def _tags(example: Example, spans: list[tagger.Span]) -> list[int]:
    """A token has the tag of the value that it overlaps. A lone space has that of what follows."""
    by_character = [0] * (len(example.text) + 1)
    for kind, start, end in example.findings:
        by_character[start:end] = [tagger.TAGS.index(kind)] * (end - start)
    starts = (end - len(example.text[start:end].lstrip()) for start, end in spans)
    bare = zip(starts, (end for _, end in spans), strict=True)
    return [max(by_character[start : max(end, start + 1)]) for start, end in bare]


def encoded(given: list[Example], encoder: Encoder) -> Data:
    by_length = defaultdict(list)
    for example in {example.text: example for example in given}.values():
        tokens = encoder.tokens(tagger.as_read(example.text))
        if 0 < len(tokens.ids) <= MAX_TOKENS:
            by_length[len(tokens.ids)].append((example, tokens))

    def tensors(length: int) -> tuple[Tensor, Tensor]:
        group = by_length[length]
        shapes = [tagger.shapes_of(example.text, tokens.spans) for example, tokens in group]
        inputs = [
            tagger.head_inputs(features, [shapes[at] for at in places]).astype(np.float16)
            for places, features in encoder.features([tokens.ids for _, tokens in group])
        ]
        tags = [_tags(example, tokens.spans) for example, tokens in group]
        return torch.from_numpy(np.concatenate(inputs)), torch.tensor(tags)

    print(f"Encoding {sum(n * len(group) for n, group in by_length.items()):,} tokens", flush=True)
    with ThreadPoolExecutor(2) as threads:
        return dict(zip(by_length, threads.map(tensors, by_length), strict=True))


def _batches(data: Data) -> list[tuple[int, Tensor]]:
    batches = [
        (length, rows)
        for length, (_, tags) in data.items()
        for rows in torch.randperm(len(tags)).split(min(_TOKENS_A_STEP // length, 96))
    ]
    random.shuffle(batches)
    return batches


def trained(data: Data, passes: int) -> Head:
    random.seed(SEED)
    torch.manual_seed(SEED)
    head = Head(next(iter(data.values()))[0].shape[-1])
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    steps = passes * len(_batches(data))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, steps, pct_start=0.1)
    for number in range(1, passes + 1):
        losses = []
        for length, rows in _batches(data):
            inputs, tags = (part[rows] for part in data[length])
            scores = head(inputs.float()).flatten(0, 1)
            loss = nn.functional.cross_entropy(scores, tags.flatten(), reduction="sum")
            optimiser.zero_grad()
            (loss / _TOKENS_A_STEP).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1)
            optimiser.step()
            schedule.step()
            losses.append(loss.item() / tags.numel())
        print(f"Pass {number} of {passes}: loss {np.mean(losses):.4f}", flush=True)
    return head.eval()


def export(head: Head, file: Path) -> None:
    sample = torch.zeros(1, 5, head.features.in_features + _SHAPES)
    torch.onnx.export(
        nn.Sequential(head, nn.Softmax(dim=-1)).eval(),
        (sample,),
        file,
        input_names=["input"],
        output_names=["chances"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in ("input", "chances")},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=EXAMPLES)
    parser.add_argument("--output", type=Path, default=tagger.HEAD)
    options = parser.parse_args()
    torch.set_num_threads(1)
    shared_encoder = Encoder(model_files.prepared_folder(None))
    training_data = encoded(examples(options.examples, SEED), shared_encoder)
    export(trained(training_data, PASSES), options.output)
