"""How two cases, or two releases, differ."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, Literal

from pydantic import JsonValue

from curation.golden.releases.loader import Release
from curation.model.json_line import json_line
from curation.model.record import Record


class FieldChange(Record):
    """One changed field. `field` is a dotted path, in which lists count from 1."""

    field: str
    kind: Literal["added", "removed", "changed"]
    before: JsonValue = None
    after: JsonValue = None


class CaseChange(Record):
    id: str
    fields: tuple[FieldChange, ...]


class ReleaseDiff(Record):
    """How two releases differ. `erased` cases are in both, but one has only a tombstone."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[CaseChange, ...]
    erased: tuple[str, ...]
    unchanged: int
    rules: tuple[FieldChange, ...]
    judges: tuple[FieldChange, ...]


def line_changes(before: str | None, after: str) -> list[FieldChange]:
    """The changes between two stored lines. For a new case, every field is added."""
    return list(field_changes(json.loads(before or "{}"), json.loads(after)))


def field_changes(before: Any, after: Any, path: str = "") -> Iterator[FieldChange]:
    if isinstance(before, dict) and isinstance(after, dict):
        yield from _object_changes(before, after, path)
    elif isinstance(before, list) and isinstance(after, list):
        yield from _list_changes(before, after, path)
    elif json_line(before) != json_line(after):
        yield FieldChange(field=path, kind="changed", before=before, after=after)


def _object_changes(
    before: dict[str, Any], after: dict[str, Any], path: str
) -> Iterator[FieldChange]:
    for key in after | before:
        field = f"{path}.{key}" if path else key
        if key not in before:
            yield FieldChange(field=field, kind="added", after=after[key])
        elif key not in after:
            yield FieldChange(field=field, kind="removed", before=before[key])
        else:
            yield from field_changes(before[key], after[key], field)


def _list_changes(before: list[Any], after: list[Any], path: str) -> Iterator[FieldChange]:
    """The changes in a list. Items are aligned first, so one insertion is one change."""
    matcher = SequenceMatcher(None, [*map(json_line, before)], [*map(json_line, after)], False)
    for step, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old, new = range(old_start, old_end), range(new_start, new_end)
        if step == "replace" and len(old) == len(new):
            for was, now in zip(old, new, strict=True):
                yield from field_changes(before[was], after[now], f"{path}.{now + 1}")
        elif step != "equal":
            for was in old:
                yield FieldChange(field=f"{path}.{was + 1}", kind="removed", before=before[was])
            for now in new:
                yield FieldChange(field=f"{path}.{now + 1}", kind="added", after=after[now])


def diff_releases(first: Release, second: Release) -> ReleaseDiff:
    old, new = _cases_of(first), _cases_of(second)
    common = sorted(old.keys() & new.keys())
    erased = {case_id for case_id in common if old[case_id] is None or new[case_id] is None}
    changed = [
        CaseChange(id=case_id, fields=tuple(line_changes(old[case_id], new[case_id] or "")))
        for case_id in common
        if case_id not in erased and old[case_id] != new[case_id]
    ]
    rules = [release.manifest.rules.as_json() for release in (first, second)]
    return ReleaseDiff(
        added=tuple(sorted(new.keys() - old.keys())),
        removed=tuple(sorted(old.keys() - new.keys())),
        changed=tuple(changed),
        erased=tuple(sorted(erased)),
        unchanged=len(common) - len(changed) - len(erased),
        rules=tuple(field_changes(rules[0], rules[1])),
        judges=tuple(field_changes(_trust_statuses(first), _trust_statuses(second))),
    )


def _cases_of(release: Release) -> dict[str, str | None]:
    lines = {case.id: case.as_line() for case in (*release.cases, *release.quarantined)}
    return dict.fromkeys(each.id for each in release.erased) | lines


def _trust_statuses(release: Release) -> dict[str, str]:
    manifest = release.manifest
    judges = {f"{each.name} {each.version}": each.standing for each in manifest.judges}
    criteria = {f"criterion {each.criterion} of {each.case}": each for each in manifest.criteria}
    return {**judges, **{name: each.standing for name, each in criteria.items()}}
