"""The audit trail, a page at a time or as a file."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from curation.logs.files.delimited import write_csv
from curation.model.audit import Entry, Identity, TrailFilter, TrailPage, TrailPlace, kind_of
from curation.model.json_line import json_line
from curation.model.people import TOKEN_ENDING
from curation.store.access.audit_trail import Act, acts_before
from curation.store.access.people import everyone, recorded_name, simulated_people
from curation.store.db.schema import batches
from curation.workspace.access.audit_wording import sentence_for
from curation.workspace.core.audit_events import record_export
from curation.workspace.core.context import Context, needs

TrailFormat = Literal["csv", "jsonl"]

_AT_ONCE = 2000


@needs("admin")
def trail_page(
    context: Context, wanted: TrailFilter, *, before: TrailPlace | None = None, size: int = 50
) -> TrailPage:
    """Read one page, newest first. For the next page, pass this page's `older` as `before`."""
    found = list(islice(_entries(context, wanted, before, min(size + 1, _AT_ONCE)), size + 1))
    older = found[size - 1][0] if len(found) > size else None
    return TrailPage(entries=tuple(entry for _, entry in found[:size]), older=older)


@needs("admin")
def export_trail(context: Context, wanted: TrailFilter, file_format: TrailFormat) -> Iterator[str]:
    """Export the trail in pieces of text, newest first. The export itself is recorded."""
    record_export(context, "export.audit")
    entries = (entry for _, entry in _entries(context, wanted, None, _AT_ONCE))
    lists = batches((entry.model_dump(mode="json") for entry in entries), _AT_ONCE)
    if file_format == "jsonl":
        return ("".join(json_line(row) + "\n" for row in rows) for rows in lists)
    return _as_csv(lists)


@needs("admin")
def people_in_trail(context: Context) -> list[str]:
    with context.database.reading() as tx:
        return everyone(tx)


def _as_csv(lists: Iterator[list[dict[str, object]]]) -> Iterator[str]:
    columns = tuple(Entry.model_fields)
    yield (header := write_csv(columns, ()))
    for rows in lists:
        cells = ([*(row | {"simulated": json_line(row["simulated"])}).values()] for row in rows)
        yield write_csv(columns, cells).removeprefix(header)


def _entries(
    context: Context, wanted: TrailFilter, before: TrailPlace | None, at_once: int
) -> Iterator[tuple[TrailPlace, Entry]]:
    with context.database.reading() as tx:
        simulated = simulated_people(tx)
        person = wanted.person and recorded_name(tx, wanted.person)
    wanted = wanted.model_copy(update={"person": person})
    for act in acts_before(context.database.reading, wanted, before, at_once):
        yield act.place, _entry(act, simulated=act.person in simulated)


def _entry(act: Act, *, simulated: bool) -> Entry:
    target, detail, conversation = act.target or "", act.detail or "", act.conversation or ""
    return Entry(
        at=act.at,
        person=act.person,
        identity=_identity(act),
        simulated=simulated,
        kind=kind_of(act.action),
        action=act.action,
        target=target,
        detail=detail,
        conversation=conversation,
        sentence=sentence_for(act.action, target, detail, conversation),
    )


def _identity(act: Act) -> Identity:
    if act.signed_in is None:
        return "unknown"
    if not act.signed_in:
        return "typed"
    return "token" if act.person.endswith(TOKEN_ENDING) else "signed_in"
