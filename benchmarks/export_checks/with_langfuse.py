"""In Langfuse's environment: holds each item to the request model made from its API definition."""

import json
import sys
from pathlib import Path

from langfuse.api.core.pydantic_utilities import parse_obj_as
from langfuse.api.dataset_items.types.create_dataset_item_request import CreateDatasetItemRequest

export = Path(sys.argv[1])
text = export.read_text("utf-8")
bodies = map(json.loads, text.splitlines()) if export.suffix == ".jsonl" else json.loads(text)
items = [parse_obj_as(CreateDatasetItemRequest, body) for body in bodies]
if any(item.model_extra or len(item.id) > 255 for item in items):
    sys.exit("An item has an unknown field, or too long an id.")
found = {
    item.metadata["id"]: {"input": item.input, "expected": item.expected_output} for item in items
}
Path("found.json").write_text(json.dumps(found))
