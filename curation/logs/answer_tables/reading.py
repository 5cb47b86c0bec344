"""The one reader of labels and verdicts, for every command and for the app."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from curation.errors import BadInput
from curation.logs.answer_tables import column_names as names
from curation.logs.answer_tables.cells import REQUIRED_COLUMNS
from curation.logs.answer_tables.choices import Expected, TableChoices
from curation.logs.answer_tables.columns import UnclearLayout, listed
from curation.logs.answer_tables.rater_slots import Records
from curation.logs.answer_tables.sheets import Sheet
from curation.logs.answer_tables.tool_exports import exported_rows, tool_of
from curation.logs.field_lists import fields_found
from curation.logs.files.locations import InputFile
from curation.logs.files.records import required_object
from curation.logs.files.tables import Table, read_tables
from curation.model.people import name_key
from curation.model.plurals import counted
from curation.model.rubric_answers import AnswerRow

_UNNAMED = {"rater": "Say who answered", "question": "Say which question was answered"}
_HINTS = {
    "rater": "Give --rater NAME, --map rater=COLUMN or --rater-columns A,B.",
    "question": "Give --question KEY, or --map question=COLUMN.",
}


@dataclass(frozen=True, repr=False)
class AnswerTable:
    """A file's answers, with each empty cell as a `blank` skip. `notes` say what was left out."""

    rows: list[AnswerRow]
    notes: list[str]

    @property
    def answered(self) -> list[AnswerRow]:
        return [row for row in self.rows if not row.blank]


def read_answers(
    file: InputFile, choices: TableChoices | None = None, expected: Expected | None = None
) -> AnswerTable:
    """Read a table in any layout, or an export. One bad row causes the whole file to be refused."""
    choices, expected = choices or TableChoices(), expected or Expected()
    tables = list(read_tables(file, names.is_header, choices.encoding))
    records = _records(tables[0]) if len(tables) == 1 else []
    if tool := tool_of(records):
        rows, notes = exported_rows(tool, records, file.name, choices, expected)
    else:
        rows, notes = _from_sheets(tables, file.name, choices, expected)
    answered = [row for row in rows if not row.blank]
    if not answered:
        form = f"An answers table has the columns {', '.join(REQUIRED_COLUMNS)}."
        raise BadInput(" ".join([f"{file.name} holds no answers.", *(notes or [form])]))
    given = {role: _name_for(role, answered, file.name, choices, expected) for role in _UNNAMED}
    rows = [_completed(row, given, choices.blind) for row in rows]
    kept = _without_answered_blanks(rows)
    if len(kept) < len(rows):
        notes.append(
            f"Left out {counted(len(rows) - len(kept), 'blank')} that another row answers."
        )
    return AnswerTable(kept, notes)


def _records(table: Table) -> Records:
    return [(each.line, each.value) for each in map(required_object, table.entries)]


def _from_sheets(
    tables: Sequence[Table], name: str, choices: TableChoices, expected: Expected
) -> tuple[list[AnswerRow], list[str]]:
    sheets, left_out = _sheets_to_read(tables, name, choices, expected)
    found = [each.rows() for each in sheets]
    notes = []
    for sheet in sheets:
        for note in sheet.notes(blind_is_given=choices.blind is not None):
            is_own = len(sheets) > 1 and note.startswith("Left out")
            notes.append(f"Sheet '{sheet.title}': {note}" if is_own else note)
    if len(sheets) > 1:
        titles = listed(each.title for each in sheets)
        notes.insert(0, f"Read the sheets {titles}.")
        if role := _role_of_titles(sheets, found, expected):
            notes[0] = f"Took each of the sheets {titles} for one {role}."
            found = [
                [row.model_copy(update={role: _titled(role, each, expected)}) for row in rows]
                for each, rows in zip(sheets, found, strict=True)
            ]
    notes += [f"Left out the sheet '{title}': {cause}." for title, cause in left_out.items()]
    return [row for rows in found for row in rows], list(dict.fromkeys(notes))


def _sheets_to_read(
    tables: Sequence[Table], name: str, choices: TableChoices, expected: Expected
) -> tuple[list[Sheet], dict[str, str]]:
    """Choose the sheets that are laid out like the fullest one, and say why others are not read."""
    sheets: list[Sheet] = []
    refusals = []
    left_out = {each.sheet: "it is hidden" for each in tables if each.hidden}
    filled = [each for each in tables if each.entries and not each.hidden]
    for table in sorted(filled, key=lambda each: not each.expected):
        where = f"{name}, sheet '{table.sheet}'" if len(tables) > 1 else name
        records = _records(table)
        try:
            if sheets and not table.expected and any(each.expected for each in filled):
                raise UnclearLayout("it has no column of ids")
            sheets.append(Sheet.of(records, where, table.sheet, choices, expected))
            sheets[-1].left_out["above the header"] = table.full_rows_above
        except UnclearLayout as unclear:
            left_out[table.sheet] = str(unclear).split(". ")[0]
            refusals.append(_refusal(unclear, where, table, records))
    if not sheets and refusals:
        raise refusals[0]
    best = max(
        sheets, key=lambda x: (x.names_raters, x.layout.is_standard, len(x.lines)), default=None
    )
    for sheet in sheets:
        if best and sheet is not best and (cause := _why_apart(sheet, best)):
            left_out[sheet.title] = cause
    return [each for each in sheets if each.title not in left_out], left_out


def _refusal(unclear: UnclearLayout, where: str, table: Table, records: Records) -> BadInput:
    if not table.expected:
        # A first row that is no header holds people's text, which a message must not quote.
        fields = fields_found([record for _, record in records[:20]], is_table=True)
        if "does not look like a header" in fields:
            return BadInput(
                f"{where}: no column has a usual name for the item's id. {fields}",
                hint=unclear.hint,
            )
    return BadInput(f"{where}: {unclear}.", hint=unclear.hint)


def _why_apart(sheet: Sheet, best: Sheet) -> str:
    title = names.words_of(sheet.title)
    is_for_others = names.is_machine(title) and not sheet.expected.judges
    if not sheet.names_raters and (names.is_derived(title) or is_for_others):
        return "its name is not that of a rater"
    # Beside an answers table, another layout is a summary or a list of who has what to do.
    is_alike = sheet.names_raters == best.names_raters
    is_alike &= sheet.layout.is_standard == best.layout.is_standard
    if is_alike and not sheet.names_raters:
        asked = [{name_key(x.question) for x in each.layout.answers} for each in (sheet, best)]
        is_alike = not asked[0].isdisjoint(asked[1])
    return "" if is_alike else f"its columns are unlike those of '{best.title}'"


def _role_of_titles(
    sheets: Sequence[Sheet], found: Sequence[list[AnswerRow]], expected: Expected
) -> str:
    """Sheets that answer for the same items differ in rater or question, which their names give."""
    subjects = Counter(
        each for rows in found for each in {(x.item_id, x.rater, x.question) for x in rows}
    )
    if max(subjects.values(), default=0) < 2:
        return ""
    lack_questions = not any(each.names_questions for each in sheets)
    asking = all(
        expected.key_of(x.title) or names.is_criterion(names.words_of(x.title)) for x in sheets
    )
    if not sheets[0].names_raters and not (lack_questions and asking):
        return "rater"
    return "question" if lack_questions else ""


def _titled(role: str, sheet: Sheet, expected: Expected) -> str:
    return (role == "question" and expected.key_of(sheet.title)) or sheet.title.strip()


def _name_for(
    role: str, answered: Sequence[AnswerRow], where: str, choices: TableChoices, expected: Expected
) -> str:
    """Choose the rater or question of the rows that have none. A blank row takes the first's."""
    chosen: str = getattr(choices, role).strip()
    if all(getattr(row, role) for row in answered):
        named = {name_key(getattr(row, role)) for row in answered}
        if chosen and named != {name_key(chosen)}:
            raise BadInput(
                f"{where} names its own {role}s, and not only the one that you gave.",
                hint=f"Leave out --{role}. To rename a column, give --{role}-columns COLUMN=NAME.",
            )
        return str(getattr(answered[0], role))
    if name := chosen or getattr(expected, role):
        return name
    raise BadInput(f"{where} has no column {role}. {_UNNAMED[role]}.", hint=_HINTS[role])


def _completed(row: AnswerRow, given: dict[str, str], blind: bool | None) -> AnswerRow:
    changes: dict[str, object] = {x: name for x, name in given.items() if not getattr(row, x)}
    if blind is not None and blind != row.blind:
        changes["blind"] = blind
    return row.model_copy(update=changes) if changes else row


def _without_answered_blanks(rows: list[AnswerRow]) -> list[AnswerRow]:
    """List the answers, and then the blanks that no other row answers."""

    def subject(row: AnswerRow) -> tuple[str, str, str]:
        return row.item_id, name_key(row.rater), name_key(row.question)

    answers, blanks = [x for x in rows if not x.blank], [x for x in rows if x.blank]
    answered = set(map(subject, answers)) if blanks else set()
    return answers + [row for row in blanks if subject(row) not in answered]
