"""Reads our own exports again. Each keeps the case's checks, as written, among its notes."""

import re
from collections.abc import Iterator
from typing import Any

from curation.checks.javascript import literal
from curation.checks.registry import KIND_BY_TYPE
from curation.golden.exporters.base import NOT_EXPRESSED, PROVEN
from curation.golden.exporters.behavtest import CASE_IN_A_NOTE
from curation.golden.exporters.inspect_ai import IN_PLACE_OF_A_TARGET
from curation.golden.exporters.promptfoo import is_live
from curation.golden.importers.drafts import ADVISORY, CaseDraft, Notes, Row, is_blank, name_of
from curation.logs.files.field_names import first, object_at
from curation.logs.files.json_values import as_text, decoded, parse_json
from curation.logs.files.records import Unreadable

OUR_METRICS = frozenset({*KIND_BY_TYPE, NOT_EXPRESSED})

_FIELDS = (
    *("id", "description", "expect", "checks", "recording", "tags", "categories", "risk"),
    *("policy_version", "metadata"),
)
_REFERENCES = ("expected_output", "expectedOutput", "reference", "target", "expected")
_JSON_IN_A_TABLE = ("input", "expected_output", *_FIELDS[2:7], "metadata")
_GUARDED = re.compile(r"Object\.fromEntries\((\[.*?\])\.map")


def _notes_in(row: Row) -> dict[str, Any]:
    """What the export says of its case, or nothing if this row is no export of ours."""
    values = row.values
    if values.keys() >= {"id", "input", "expected_output", "set", "version", "checks"}:
        return {
            k: decoded(v) if row.in_sheet and k in _JSON_IN_A_TABLE else v
            for k, v in values.items()
        }
    _, marked, written = as_text(first(values, "source.note")).rpartition(CASE_IN_A_NOTE)
    found = decoded(written) if marked else object_at(values, "additional_metadata", "metadata")
    if not isinstance(found, dict) or not found.keys() >= {"id", "set", "version"}:
        return {}
    return found if found.keys() & {"checks", "expect"} else {}


def is_exported(row: Row) -> bool:
    return bool(_notes_in(row))


def exported_draft(row: Row, notes: Notes) -> CaseDraft:
    notes.add(
        "This is an export from Goldsift. Its checks are read as they were exported, whatever was "
        "changed in the tool's own fields. An export has no logged replies, so its cases have none"
    )
    noted, values = _notes_in(row), row.values
    if "vars" in values:
        noted, values = {key: _unescaped(each) for key, each in noted.items()}, _variables(values)
    elif "checks" in values:
        values = noted
    fields = {name: noted[name] for name in _FIELDS if not is_blank(noted.get(name))}
    given = (values[key] for key in ("input", "inputs", "user_input") if key in values)
    fields["input"] = noted["input"] if "input" in noted else next(given, None)
    if (reference := _reference(values)) is not None:
        fields["reference"] = reference
    draft = CaseDraft(row.place, fields)
    if noted.get(PROVEN):
        draft.gaps.append(f"the export lost the proof of a criterion, which {ADVISORY}")
    for name in _added_evaluators(values.get("evaluators")):
        draft.lacks(f"the evaluator {name_of(name)}")
    return draft


def _reference(values: dict[str, Any]) -> Any:
    given = next((values[key] for key in _REFERENCES if values.get(key) not in (None, "")), None)
    if "target" in values and as_text(given).startswith(IN_PLACE_OF_A_TARGET):
        return None
    # Where a tool takes only text, a reply with tool calls is written as JSON.
    message = decoded(given)
    return message if isinstance(message, dict) and message.get("tool_calls") else given


def _variables(test: dict[str, Any]) -> dict[str, Any]:
    """The input and reference of a promptfoo test. Its script is only read for a list of names."""
    guarded = _GUARDED.search(as_text(first(test, "options.transformVars")))
    names = decoded(guarded[1]) if guarded else ()
    variables = {k: _parsed(v) if k in names else v for k, v in object_at(test, "vars").items()}
    reference = variables.pop("reference", None)
    whole = variables["input"] if variables.keys() == {"input"} else variables
    return {"input": whole, "reference": reference}


def _unescaped(value: Any) -> Any:
    inner = _parsed(value)
    return inner if is_live(inner) and literal(inner) == value else value


def _parsed(value: Any) -> Any:
    try:
        return parse_json(value.encode()) if isinstance(value, str) else value
    except Unreadable:
        return value


def _added_evaluators(evaluators: Any) -> Iterator[str]:
    """Those of pydantic-evals that no check was exported as."""
    for each in evaluators if isinstance(evaluators, list) else ():
        name, arguments = (
            next(iter(each.items())) if each and isinstance(each, dict) else (each, {})
        )
        named = first(arguments, "evaluation_name", "assertion.evaluation_name")
        if name != "MaxDuration" and as_text(named) not in OUR_METRICS:
            yield as_text(name)
