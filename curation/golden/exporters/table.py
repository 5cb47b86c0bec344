"""A plain table, a row per case. It runs nothing, and holds every check as it was written."""

from curation.golden.exporters.base import PROVEN, Converted, Json, PortableCase, Tool
from curation.golden.exporters.serialization import as_json, as_jsonl
from curation.golden.releases.loader import Release
from curation.logs.files.delimited import write_csv
from curation.model.json_line import text_of

_DESCRIBING = (
    *("expect", "checks", "description", "tags", "categories", "risk", "policy_version"),
    *("metadata", "set", "version"),
)


def convert(portable: PortableCase) -> Converted:
    case, metadata = portable.case, portable.metadata(left_out=())
    row = {"id": case.id, "input": case.input, "expected_output": case.reference}
    row |= {column: metadata.get(column) for column in _DESCRIBING}
    return Converted(row | {key: metadata[key] for key in ("recording", PROVEN) if key in metadata})


def _as_csv(_release: Release, rows: list[Json]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = ([None if c is None else text_of(c) for c in map(row.get, columns)] for row in rows)
    return write_csv(columns, cells)


TOOL = Tool("CSV", convert, {".csv": _as_csv, ".json": as_json, ".jsonl": as_jsonl})
