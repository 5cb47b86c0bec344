"""In Ragas' environment: loads the samples."""

import json
import sys
from pathlib import Path

from ragas import EvaluationDataset

export = Path(sys.argv[1])
if export.suffix == ".jsonl":
    dataset = EvaluationDataset.from_jsonl(export)
    records = [json.loads(line) for line in export.read_text().splitlines()]
else:
    records = json.loads(export.read_text("utf-8"))
    dataset = EvaluationDataset.from_list(records)
found = {
    record["id"]: {
        "input": record["metadata"].get("input", sample.user_input),
        "expected": sample.reference,
    }
    for record, sample in zip(records, dataset, strict=True)
}
Path("found.json").write_text(json.dumps(found))
