"""Turns proposed cases into the changes that a proposal stores."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from curation.errors import BadInput
from curation.golden.case import Case, SetRules
from curation.model.json_line import json_line
from curation.model.proposal import RULES_ID, Action, CaseRevision, Change

_BY_STATUS: dict[str, Action] = {
    "active": "restore",
    "quarantined": "quarantine",
    "retired": "retire",
}
# These add no new text, and personal data in a case must not block its removal.
UNSCANNED_ACTIONS = frozenset({"quarantine", "retire"})
# The quarantine of an imported case starts so. It ends when a file gives the case without the gap.
CHECKS_LESS = "It would check less than its file asks for:"


def parsed(case_id: str, line: str) -> Case | SetRules:
    return (SetRules if case_id == RULES_ID else Case).model_validate_json(line)


def completed(case: Case, before: str | None, reason: str) -> Case:
    """A replacement case, with the old source, quarantine and fictional values if it has none."""
    kept: dict[str, Any] = {}
    if before is not None:
        old = json.loads(before)
        omitted = {name: old[name] for name in old.keys() - case.model_fields_set}
        if omitted.get("source", {"kind": "written"}) != {"kind": "written"}:
            kept["source"] = omitted["source"]
        is_for_a_gap = old.get("quarantine_reason", "").startswith(CHECKS_LESS)
        if omitted.get("status") == "quarantined" and not is_for_a_gap:
            kept |= {"status": "quarantined", "quarantine_reason": old["quarantine_reason"]}
        if "fictional" in omitted:
            line = case.as_line().casefold()
            kept["fictional"] = [each for each in old["fictional"] if _occurs(each, line)]
    if kept.get("status", case.status) != "quarantined":
        kept |= {"quarantine_reason": ""} if case.quarantine_reason else {}
    elif not case.quarantine_reason:
        kept.setdefault("quarantine_reason", reason)
    return case.changed(**kept) if kept else case


def _occurs(value: str, line: str) -> bool:
    return value.casefold() in line or json_line(value.casefold())[1:-1] in line


def action_of(wanted: Case | SetRules, before: str | None, reason: str) -> Action:
    if before is None:
        return "add" if isinstance(wanted, Case) else "rules"
    if wanted.as_line() == before:
        return "confirm"
    if isinstance(wanted, SetRules):
        return "rules"
    old = json.loads(before)
    old_status = {"status": old["status"], "quarantine_reason": old.get("quarantine_reason", "")}
    only_status = wanted.model_copy(update=old_status).as_line() == before
    if only_status and wanted.status != old["status"] and wanted.quarantine_reason in ("", reason):
        return _BY_STATUS[wanted.status]
    return "edit"


def change_for(
    wanted: Case | SetRules, current: CaseRevision | None, reason: str, origins: frozenset[str]
) -> Change:
    return Change(
        case_id=wanted.id if isinstance(wanted, Case) else RULES_ID,
        action=action_of(wanted, current.line if current else None, reason),
        base=current.number if current else 0,
        status=wanted.status if isinstance(wanted, Case) else "active",
        line=wanted.as_line(),
        origins=origins,
    )


def without_the_unchanged(changes: Sequence[Change]) -> list[Change]:
    """Drop changes that change nothing, unless all do. The proposal then confirms its cases."""
    return [change for change in changes if change.action != "confirm"] or list(changes)


def traced_origins(
    cases: Sequence[Case], known: Mapping[str, frozenset[str]]
) -> dict[str, frozenset[str]]:
    """The conversations behind each case, its earlier revisions and its parent cases."""
    by_id = {case.id: case for case in cases}
    traced: dict[str, frozenset[str]] = {}
    for case in cases:
        line: dict[str, None] = {}
        at: str | None = case.id
        while at is not None and at not in traced and at not in line:
            line[at] = None
            at = by_id[at].source.parent if at in by_id else None
        if at in line:
            raise BadInput("A case cannot be its own ancestor. Fix source.parent.")
        origins = traced.get(at or "", frozenset())
        for member in reversed(line):
            own = by_id[member].source.conversation if member in by_id else None
            origins = origins | known.get(member, frozenset()) | ({own} if own else set())
            traced[member] = origins
    return traced


def refuse_repeated_ids(cases: Iterable[Case]) -> None:
    places: dict[str, int] = {}
    for place, case in enumerate(cases, 1):
        if places.setdefault(case.id, place) != place:
            raise BadInput(f"Cases {places[case.id]} and {place} have one id. Change one of them.")
