"""One timed run of Goldsift or of stock Presidio, in a fresh process so that no cache is warm.

    python redaction_runs.py goldsift|stock WARM_UP.jsonl INPUT.jsonl

Prints each redacted conversation, then a line with the processor time that INPUT took. The
one-line warm-up loads the models. Each side imports only what its own environment has.
"""

import contextlib
import io
import json
import os
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def goldsift() -> Callable[[str], None]:
    from curation.cli.main import main

    def preview(path: str) -> None:
        try:
            main(["preview", path])
        except SystemExit as stopped:
            if stopped.code:
                raise

    return preview


def stock() -> Callable[[str], None]:
    import tldextract
    from presidio_analyzer import AnalyzerEngine

    # The email recogniser would fetch a list of suffixes. Its bundled copy serves as well.
    tldextract.tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    engine = AnalyzerEngine()

    def redact(path: str) -> None:
        with Path(path).open(encoding="utf-8") as lines:
            for line in lines:
                texts = [message["content"] for message in json.loads(line)["messages"]]
                redacted = [replaced(text, engine.analyze(text, "en")) for text in texts]
                print(json.dumps({"messages": [{"content": text} for text in redacted]}))

    return redact


def replaced(text: str, results: list[Any]) -> str:
    parts, done = [], 0
    for result in sorted(results, key=lambda result: result.start):
        if result.start >= done:
            parts += [text[done : result.start], f"<{result.entity_type}>"]
        done = max(done, result.end)
    return "".join([*parts, text[done:]])


def processor_seconds() -> float:
    return sum(os.times()[:4])


if __name__ == "__main__":
    side, warm_up, measured = sys.argv[1:]
    run = {"goldsift": goldsift, "stock": stock}[side]()
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding="utf-8")):
        run(warm_up)
    started = processor_seconds()
    run(measured)
    seconds = processor_seconds() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(json.dumps({"start_up": started, "seconds": seconds, "megabytes": megabytes}))
