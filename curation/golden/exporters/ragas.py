"""Ragas: single-turn samples, since a dataset has one kind and most metrics need this one."""

import json

from curation.checks.kinds.retrieval import Retrieval
from curation.golden.exporters.base import (
    Converted,
    Json,
    PortableCase,
    Tool,
    rubric_of,
    without_nulls,
)
from curation.golden.exporters.serialization import as_json
from curation.golden.releases.loader import Release


def convert(portable: PortableCase) -> Converted:
    retrievals = (check for check in portable.checks if isinstance(check, Retrieval))
    relevant = dict.fromkeys(each for check in retrievals for each in check.value)
    sample = {
        "id": portable.case.id,
        "user_input": portable.input_text,
        "reference": portable.expected_text,
        "retrieved_contexts": portable.passages or None,
        "reference_context_ids": list(relevant) or None,
        "rubrics": _rubrics(portable.criteria) if portable.criteria else None,
        "metadata": portable.metadata_and_input(portable.checks),
    }
    return Converted(without_nulls(sample), portable.checks, unchecked=True)


def _rubrics(criteria: list[str]) -> Json:
    """The descriptions of two scores, for the metric `InstanceRubrics`."""
    return {
        "score0_description": "The output falls short of the description of score 1.",
        "score1_description": rubric_of(criteria),
    }


def _as_ascii_jsonl(_release: Release, records: list[Json]) -> str:
    """JSONL in ASCII, because Ragas reads the platform's encoding, which may not be UTF-8."""
    return "".join(json.dumps(record) + "\n" for record in records)


TOOL = Tool(
    "Ragas",
    convert,
    {".jsonl": _as_ascii_jsonl, ".json": as_json},
    "is scored only by the metrics that you choose",
)
