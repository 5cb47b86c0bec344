"""Reads all the cases of a file, in whichever layout it has, and says what did not come along."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from curation.checks.attempt import EMPTY_CONTEXT, CheckContext
from curation.errors import BadInput
from curation.golden.case import Case
from curation.golden.cases.changes import CHECKS_LESS
from curation.golden.cases.files import fields_of
from curation.golden.importers.answer_checks import checks_for, is_short, sees_only_the_topic
from curation.golden.importers.columns import are_own, look_like_a_case
from curation.golden.importers.contents import refuse_too_many, rows_in, unwrapped
from curation.golden.importers.drafts import CaseDraft, Notes, Place, Row
from curation.golden.importers.options import CaseFileOptions
from curation.golden.importers.own_exports import exported_draft, is_exported
from curation.golden.importers.promptfoo import is_promptfoo, is_test_header, promptfoo_drafts
from curation.golden.importers.questions import question_drafts
from curation.golden.importers.references import Folder
from curation.golden.importers.sheet_cells import totals_among
from curation.logs.files.locations import InputFile
from curation.model.digests import digest_of

_AS_IT_IS = CaseFileOptions()
_ID_LENGTH = 12
# An id of hexadecimal digits would be taken for a customer's number or a key.
_AS_LETTERS = str.maketrans("0123456789", "ghkmnpqrst")


@dataclass(frozen=True)
class ImportedCases:
    """`notes` say what was left out or read in a way of our choosing.

    `weaker` counts the cases that check less than the file asks for.
    """

    cases: list[Case]
    notes: list[str]
    weaker: int


def read_cases(
    file: InputFile, options: CaseFileOptions = _AS_IT_IS, context: CheckContext = EMPTY_CONTEXT
) -> ImportedCases:
    """Read all cases of a file, or raise an error that names the file, line and cause."""
    notes, drafts = Notes(file.name), list[CaseDraft]()
    for draft in _drafts(file, _rows(file, options, notes), options, notes):
        drafts.append(draft)
        refuse_too_many(len(drafts), file.name)
    if not drafts:
        causes = " ".join(notes.lines()) or "Each needs a question, and an answer or checks."
        raise BadInput(f"{file.name} holds no case. {causes}")
    _give_ids(drafts)
    cases = [_case(draft, options, context, notes) for draft in drafts]
    return ImportedCases(cases, notes.lines(), sum(bool(draft.gaps) for draft in drafts))


def columns_in(file: InputFile, encoding: str | None) -> list[str]:
    """The names that a person can choose from. A file of promptfoo's tests has none."""
    rows = _rows(file, CaseFileOptions(encoding), Notes(file.name))
    if not rows or is_promptfoo(rows):
        return []
    return list(dict.fromkeys(name for row in rows for name in row.values))


def _rows(file: InputFile, options: CaseFileOptions, notes: Notes) -> list[Row]:
    def is_case(names: Sequence[str]) -> bool:
        return look_like_a_case(names, options.columns) or is_test_header(names)

    rows = rows_in(file, is_case, options.encoding, notes)
    if len(rows) == 1 and not (rows[0].in_sheet or is_promptfoo(rows) or is_exported(rows[0])):
        return unwrapped(rows[0], is_case, notes)
    return rows


def _drafts(
    file: InputFile, rows: list[Row], options: CaseFileOptions, notes: Notes
) -> Iterator[CaseDraft]:
    if rows and is_promptfoo(rows):
        if options.columns.keys() - {"skip"}:
            raise BadInput(f"{file.name} holds promptfoo's tests, which have no columns to name.")
        folder = Folder.of(file, options.encoding)
        yield from promptfoo_drafts(rows, folder, options.columns.get("skip", ()), notes)
        return
    others, totals = [], totals_among(rows)
    for row in rows:
        if row.place in totals:
            notes.add("A row of totals is left out", row.place)
        elif is_exported(row) and not options.columns:
            yield exported_draft(row, notes)
        else:
            others.append(row)
    if others and are_own(_first_columns(others)) and not options.columns:
        yield from (_own_draft(row, notes) for row in others)
    elif others:
        yield from question_drafts(others, options, notes)


def _first_columns(rows: list[Row]) -> list[str]:
    """The first row's columns. One that no row of a sheet fills changes nothing."""
    first = rows[0]
    if not first.in_sheet:
        return list(first.values)
    return [name for name in first.values if any(x.values.get(name, "").strip() for x in rows)]


def _own_draft(row: Row, notes: Notes) -> CaseDraft:
    note = partial(notes.add, place=row.place)
    fields = fields_of(row.values, str(row.place), row.in_sheet, note)
    draft = CaseDraft(row.place, fields)
    if not (fields.get("expect") or fields.get("checks")):
        if "reference" not in fields:
            Case.checked({"id": "made"} | fields, where=str(row.place))  # It names the mistake.
        draft.answers = [fields["reference"]]
    return draft


def _give_ids(drafts: list[CaseDraft]) -> None:
    """A made id depends on the question alone, so a corrected answer replaces its case."""
    times, places = Counter[str](), dict[str, Place]()
    for draft in drafts:
        if "id" not in draft.fields:
            asked = draft.fields.get("input") if draft.asked is None else draft.asked
            made = f"case-{digest_of(asked)[:_ID_LENGTH].translate(_AS_LETTERS)}"
            times[made] += 1
            draft.fields["id"] = made if times[made] == 1 else f"{made}-{times[made]}"
        case_id = str(draft.fields["id"])
        if case_id in places:
            raise BadInput(f"{draft.place}: {places[case_id].within} has the same id. Change one.")
        places[case_id] = draft.place


def _case(draft: CaseDraft, options: CaseFileOptions, context: CheckContext, notes: Notes) -> Case:
    fields = draft.fields
    if draft.answers:
        _check_the_answer(draft, context, notes)
    if not (fields.get("expect") or fields.get("checks")):
        draft.gaps = draft.gaps or ["there is no expected answer or assertion"]
        fields["checks"] = [{"type": "on_topic"}]
    gaps = list(dict.fromkeys(draft.gaps))
    for gap in gaps:
        fate = "Counted, although" if options.allow_weaker else "Quarantined, because"
        notes.add(f"{fate} {gap}", draft.place)
    if gaps and not options.allow_weaker and fields.get("status") != "retired":
        reason = f"{CHECKS_LESS} {'; '.join(gaps)}."
        fields |= {"status": "quarantined", "quarantine_reason": reason}
    return Case.checked(fields, where=str(draft.place))


def _check_the_answer(draft: CaseDraft, context: CheckContext, notes: Notes) -> None:
    fields, answers = draft.fields, draft.answers
    given = list(fields.get("checks") or ())
    try:
        drafted = checks_for(fields.get("input"), answers, context)
    except BadInput as fault:
        raise BadInput(f"{draft.place}: {fault}") from None
    if sees_only_the_topic(drafted):
        notes.add(
            "An expected answer with no figure or name to ask for is checked mostly by its topic, "
            "so add what a good reply must contain",
            draft.place,
        )
    if len(answers) > 1 and not all(map(is_short, answers)):
        notes.add("Of several long answers, only the first is the reference", draft.place)
        fields["metadata"] = {"other_answers": answers[1:]} | fields.get("metadata", {})
    has_meaning = any(each.get("type") == "meaning" for each in given)
    kept = (each for each in drafted if not (has_meaning and each["type"] == "meaning"))
    fields |= {"reference": _with_calls(answers[0], given), "checks": [*given, *kept]}


def _with_calls(answer: Any, checks: list[Any]) -> Any:
    """The good reply makes the calls that are expected, or it would fail its own case."""
    calls = [
        {"name": each["name"], "arguments": each.get("arguments", {})}
        for each in checks
        if each.get("type") == "tool_called"
    ]
    return {"role": "assistant", "content": answer, "tool_calls": calls} if calls else answer
