"""Turns one table, or one sheet of a workbook, into rows of answers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from curation.errors import BadInput
from curation.logs.answer_tables import column_names as names
from curation.logs.answer_tables.answer_columns import AnswerColumn
from curation.logs.answer_tables.cells import (
    read_answer,
    read_blind,
    read_categories,
    unwrapped,
    with_label_parts,
)
from curation.logs.answer_tables.choices import Expected, TableChoices
from curation.logs.answer_tables.columns import Column, columns_of, listed, names_of
from curation.logs.answer_tables.layout import ITEM_HINT, Layout, layout_of
from curation.logs.answer_tables.rater_slots import Records, rater_slots, row_for_each_rater
from curation.logs.files.field_names import plain_name
from curation.logs.files.json_values import as_text
from curation.logs.files.records import Unreadable
from curation.logs.files.summary_rows import is_summary_label, summing_rows
from curation.logs.normalize.values import identifier
from curation.model.people import name_key
from curation.model.plurals import counted
from curation.model.rubric_answers import SKIPPED, AnswerRow, answer_key

_NOT_KNOWN_BLIND = (
    "Label Studio's CSV and JSON-MIN exports do not say which annotations began as a prediction, "
    "so all count as blind. Its JSON export does say."
)


@dataclass(repr=False)
class Sheet:
    """A table and its layout. Its rows have an empty rater or question where it names none."""

    where: str
    title: str
    lines: list[int]
    layout: Layout
    expected: Expected
    left_out: Counter[str] = field(default_factory=Counter)
    # The columns that say who gave the answers beside them, where a row has several raters.
    rater_names: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, records: Records, where: str, title: str, choices: TableChoices, expected: Expected
    ) -> Self:
        totals = {line for line, record in records if _is_total(record)}
        kept = [(line, record) for line, record in records if line not in totals]
        kept = kept[: len(kept) - summing_rows([record for _, record in kept])]
        summing = len(records) - len(kept)
        is_chosen = choices.rater_columns or "rater" in choices.mapping
        slots = [] if is_chosen or expected.judges else rater_slots(kept)
        if slots:
            kept = list(row_for_each_rater(kept, slots))
        is_label_studio = any("annotation_id" in record for _, record in kept)
        flat = [_flattened(record, is_label_studio) for _, record in kept]
        layout = layout_of(columns_of(flat), choices, expected)
        sheet = cls(where, title, [line for line, _ in kept], layout, expected)
        sheet.left_out["of totals"] = summing
        sheet.rater_names = [slot["rater"] for slot in slots]
        return sheet

    @property
    def names_raters(self) -> bool:
        return "rater" in self.layout.fields or any(x.rater for x in self.layout.answers)

    @property
    def names_questions(self) -> bool:
        return "question" in self.layout.fields or any(x.question for x in self.layout.answers)

    def rows(self) -> list[AnswerRow]:
        rows = []
        seen: dict[tuple[str, str, str], tuple[int, str]] = {}
        for at, line in enumerate(self.lines):
            try:
                found = list(self._rows_at(at))
            except Unreadable as cause:
                raise BadInput(f"{self.where}, line {line}: {cause}.") from None
            for row in () if self.layout.is_standard else (x for x in found if not x.blank):
                subject = (row.item_id, name_key(row.rater), row.question)
                before, answer = seen.setdefault(subject, (at, row.answer))
                if answer != row.answer and answer_key(answer) != answer_key(row.answer):
                    self._refuse_mixed_items(before, at)
            rows += found
        return rows

    def notes(self, *, blind_is_given: bool) -> Iterator[str]:
        """Say how the columns were understood, and what was left out."""
        layout = self.layout
        if self.rater_names:
            yield f"Took {listed(self.rater_names)} for the names of each row's raters."
        if raters := dict.fromkeys(each.rater for each in layout.answers if each.rater):
            yield f"Took the columns of {listed(raters)} for raters' answers."
        elif questions := [each.column for each in layout.answers if each.question]:
            yield f"Took the columns {names_of(questions)} for questions."
        elif not layout.is_standard:
            yield f"Took the answers from {names_of(each.column for each in layout.answers)}."
        if not layout.item:
            yield "No column has ids, so each row is an item."
        if layout.unread:
            yield f"Left out {counted(len(layout.unread), 'column')}: {names_of(layout.unread)}."
        judged = [x for x in layout.unread if _may_be_verdicts(x, layout.answers)]
        if judged and not self.expected.judges:
            yield f"To compare a judge with the people, read {names_of(judged)} as verdicts."
        for what, count in (+self.left_out).items():
            yield f"Left out {counted(count, 'row')} {what}."
        if layout.is_label_studio and not (blind_is_given or self.expected.judges):
            yield _NOT_KNOWN_BLIND

    def _rows_at(self, at: int) -> Iterator[AnswerRow]:
        layout, line = self.layout, self.lines[at]
        cells = {role: column.cells[at] for role, column in layout.fields.items()}
        asked = as_text(cells.get("question")).strip()
        answers = [
            read_answer(x.column.cells[at], self.expected.kind_of(asked or x.question))
            for x in layout.answers
        ]
        parts = [identifier(each.cells[at], "item_id") for each in layout.item]
        if parts and not any(parts) and not any(answers):
            self.left_out["with no item and no answer"] += 1
            return
        if None in parts and not (any(parts) and not any(answers)):
            raise Unreadable("item_id is empty. Fill it in on every row")
        given = {x: identifier(cells[x], x) for x in ("rater", "question") if x in cells}
        if any(answers) and (missing := [role for role, name in given.items() if not name]):
            raise Unreadable(f"{missing[0]} is empty. Fill it in on every row")
        for each, answer in zip(layout.answers, answers, strict=True):
            question = given.get("question") or each.question
            written = [cells.get("note"), *(x.cells[at] for x in layout.notes.get(each.column, ()))]
            row = AnswerRow(
                item_id="/".join(filter(None, parts)) or f"line {line}",
                rater=given.get("rater") or each.rater,
                question=question if layout.is_standard else self._known(question),
                answer=answer or SKIPPED,
                note="\n".join(filter(None, map(as_text, written))),
                categories=read_categories(cells.get("categories")),
                blind=read_blind(cells.get("blind")),
                question_digest=as_text(cells.get("question_digest")).strip(),
                scope=as_text(cells.get("scope")).strip(),
                reason=as_text(cells.get("reason")),
                output=as_text(cells.get("output")) or None,
                line=line,
                blank=not answer,
            )
            yield with_label_parts(row, cells)

    def _known(self, question: str) -> str:
        return self.expected.key_of(question) or question

    def _refuse_mixed_items(self, before: int, at: int) -> None:
        """A rater may change their mind, but two rows may also be two replies or two raters."""
        differing = [x for x in self.layout.unread if x.texts[before] != x.texts[at]]
        telling = [x for x in differing if {"time", "timestamp", "date", "at"}.isdisjoint(x.words)]
        if telling or "rater" not in self.layout.fields:
            apart = f", and differ in {names_of(telling)}" if telling else ""
            raise BadInput(
                f"{self.where}, line {self.lines[at]}: this row and line {self.lines[before]} "
                f"answer differently for one item{apart}. Keep one of them, or name the columns "
                "that tell the items or the raters apart.",
                hint=f"{ITEM_HINT} For the raters, give --map rater=COLUMN.",
            )


def _is_total(record: dict[str, Any]) -> bool:
    """Whether a row sums up the others: it says so in place of an id, and has no rater."""
    heading, label = next(((name, cell) for name, cell in record.items() if cell), ("", ""))
    if not isinstance(label, str) or not is_summary_label(label):
        return False
    ids = [cell for name, cell in record.items() if names.is_id(name)]
    is_in_place = names.is_id(heading) or plain_name(heading) in names.FIRST_COLUMN_NAMES
    has_rater = any(
        cell for name, cell in record.items() if plain_name(name) in names.RATER_NAMES[:3]
    )
    return (is_in_place or ids == [""]) and not has_rater


def _flattened(record: dict[str, Any], is_label_studio: bool) -> dict[str, Any]:
    """Give each entry of `{"ratings": {"ana": 4, "ben": 5}}` a column."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        cell = unwrapped(value) if is_label_studio else value
        words = names.telling_words(name)
        is_about_answers = not words or names.is_criterion(words)
        if isinstance(cell, dict) and is_about_answers and name != "answer":
            flat |= {f"{name}.{key}": each for key, each in cell.items()}
        else:
            flat[name] = cell
    return flat


def _may_be_verdicts(column: Column, answers: list[AnswerColumn]) -> bool:
    is_alike = any(column.shares_answers_with(each.column) for each in answers)
    return names.is_machine(column.words) and (is_alike or "a rating" in column.vocabulary)
