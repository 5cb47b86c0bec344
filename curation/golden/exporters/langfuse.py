"""Langfuse: the bodies of `POST /api/public/dataset-items`. An item holds no assertions."""

from curation.golden.exporters.base import Converted, PortableCase, Tool, without_nulls
from curation.golden.exporters.serialization import as_json, as_jsonl
from curation.model.digests import digest_of

_LONGEST_ID = 255
_DIGEST_LENGTH = 12


def convert(portable: PortableCase) -> Converted:
    # A dataset per release: uploading over an older one would keep its quarantined cases.
    dataset = f"{portable.release.name}-v{portable.release.version}"
    item = {
        "datasetName": dataset,
        "id": _item_id(dataset, portable.case.id),
        "input": portable.case.input,
        "expectedOutput": portable.case.reference,
        "metadata": portable.metadata(portable.checks),
    }
    return Converted(without_nulls(item), portable.checks, unchecked=True)


def _item_id(dataset: str, case_id: str) -> str:
    """An id that is unique across all datasets of a project, as Langfuse requires."""
    whole = f"{dataset}:{case_id}"
    if len(whole) <= _LONGEST_ID:
        return whole
    return whole[: _LONGEST_ID - _DIGEST_LENGTH] + digest_of(whole)[-_DIGEST_LENGTH:]


TOOL = Tool(
    "Langfuse",
    convert,
    {".jsonl": as_jsonl, ".json": as_json},
    "has no score until you give its dataset an evaluator",
)
