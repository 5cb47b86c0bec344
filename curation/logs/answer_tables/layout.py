"""Works out what each column of a table is for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from curation.logs.answer_tables import column_names as names
from curation.logs.answer_tables.answer_columns import COLUMNS_HINT, AnswerColumn, AnswerFinder
from curation.logs.answer_tables.cells import FIELDS, REQUIRED_COLUMNS
from curation.logs.answer_tables.choices import Expected, TableChoices
from curation.logs.answer_tables.columns import Column, UnclearLayout, column_named, names_of
from curation.logs.answer_tables.named_columns import named_answers, required_column
from curation.logs.files.field_names import plain_name
from curation.model.grouping import grouped

ITEM_HINT = "Give --map item_id=COLUMN, or --map item_id=A+B for several columns together."
# Label Studio adds these to each row of its CSV and JSON-MIN exports.
_LABEL_STUDIO = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time")


@dataclass
class Layout:
    """The columns of a table, by role. Without `item`, each row is an item of its own."""

    columns: Sequence[Column]
    item: list[Column] = field(default_factory=list)
    fields: dict[str, Column] = field(default_factory=dict)
    answers: list[AnswerColumn] = field(default_factory=list)
    # The columns of notes that go with each column of answers.
    notes: dict[Column, list[Column]] = field(default_factory=dict)
    # Whether it has the four columns of an answers table, under their own names.
    is_standard: bool = False

    @property
    def is_label_studio(self) -> bool:
        return set(_LABEL_STUDIO[:2]) <= {each.name for each in self.columns}

    @property
    def item_ids(self) -> list[tuple[str, ...]]:
        """What identifies the item in each row."""
        return list(zip(*(each.texts for each in self.item), strict=True))

    @property
    def free(self) -> list[Column]:
        """The columns that have no role so far."""
        taken = {*self.item, *self.fields.values(), *(each.column for each in self.answers)}
        taken.update(*self.notes.values())
        return [each for each in self.columns if each not in taken]

    @property
    def unread(self) -> list[Column]:
        own = _LABEL_STUDIO if self.is_label_studio else ()
        return [each for each in self.free if each.values and each.name not in own]


def layout_of(columns: Sequence[Column], choices: TableChoices, expected: Expected) -> Layout:
    layout = Layout(columns)
    _take_named(layout, choices)
    layout.is_standard = not (layout.answers or choices.mapping.keys() & REQUIRED_COLUMNS) and all(
        column_named(columns, each) for each in REQUIRED_COLUMNS
    )
    layout.is_standard = layout.is_standard and not _holds_what_users_asked(columns, expected)
    if layout.is_standard:
        _take_fields(layout, FIELDS)
        layout.item = [layout.fields.pop("item_id")]
        layout.answers = [AnswerColumn(layout.fields.pop("answer"))]
    else:
        _take_usual(layout, expected)
        if "item_id" not in choices.mapping and not expected.judges:
            _refuse_several_replies(layout)
    has_id = names.is_header([x.name for x in columns]) or _named(columns, names.FIRST_COLUMN_NAMES)
    is_headless = any(_is_headless(each.column) for each in layout.answers)
    if not has_id and (is_headless or any(map(_is_named_like_its_cells, columns))):
        raise UnclearLayout("its first row holds answers. Add a row that names the columns")
    _take_notes(layout)
    _refuse_twins(layout)
    return layout


def _holds_what_users_asked(columns: Sequence[Column], expected: Expected) -> bool:
    """Whether `question` has another sentence for each item, which a report would then quote."""
    items, asked = (required_column(columns, each) for each in ("item_id", "question"))
    sentences = sum(len(each.split()) > 3 for each in asked.values)
    if sentences < 2 or any(map(expected.key_of, asked.values)):
        return False
    pairs = set(zip(items.texts, asked.texts, strict=True))
    return len(pairs) == len(asked.values) == len(items.values)


def _is_headless(column: Column) -> bool:
    return column.name in column.values or plain_name(column.name) in ("yes", "no")


def _is_named_like_its_cells(column: Column) -> bool:
    """Whether the name is one more of its ids, scores or addresses, as `c1` is above `c2`."""

    def shape(text: str) -> str:
        return "@" if "@" in text else re.sub(r"\d+", "0", text)

    # Raters may be numbered, so a short number is a name.
    is_coded = len(column.name) > 2 or not column.name.isdecimal()
    own = shape(column.name)
    return is_coded and ("@" in own or "0" in own) and own in map(shape, column.texts[:20])


def _take_named(layout: Layout, choices: TableChoices) -> None:
    for role, name in choices.mapping.items():
        if role == "item_id":
            is_one = any(each.name == name for each in layout.columns)
            parts = [name] if is_one else name.split("+")
            layout.item = [required_column(layout.columns, each) for each in parts]
        elif role == "answer":
            layout.answers = [AnswerColumn(required_column(layout.columns, name))]
        else:
            layout.fields[role] = required_column(layout.columns, name)
    if choices.names_answer_columns:
        layout.answers = named_answers(layout.free, choices)


def _take_fields(layout: Layout, roles: Sequence[str]) -> None:
    for role in roles:
        if role not in layout.fields and (column := column_named(layout.free, role)):
            layout.fields[role] = column


def _take_usual(layout: Layout, expected: Expected) -> None:
    lacks_rater = "rater" not in layout.fields and not any(x.rater for x in layout.answers)
    if lacks_rater and (rater := next(_rater_columns(layout, expected), None)):
        layout.fields["rater"] = rater
    layout.item = layout.item or _item_columns(layout, expected)[:1]
    lacks_question = "question" not in layout.fields and not any(x.question for x in layout.answers)
    if lacks_question and (question := next(_question_columns(layout, expected), None)):
        layout.fields["question"] = question
    has_rater, has_question = "rater" in layout.fields, "question" in layout.fields
    if not layout.item and (has_rater or has_question or not expected.by_line):
        raise UnclearLayout(
            "there is no column item_id, or another with a usual name for it. Name the column "
            "that identifies the item",
            hint=ITEM_HINT,
        )
    _take_fields(layout, ["blind", *["question_digest", "scope"] * has_question])
    if not layout.answers:
        free = layout.free
        if not has_question and column_named(free, "question"):
            # Then these two are the user's question and the model's answer.
            free = [each for each in free if plain_name(each.name) != "answer"]
        disputed = _disputed(layout) if has_rater else []
        layout.answers = AnswerFinder(free, expected, has_rater, has_question, disputed).find()
    if not layout.answers:
        raise UnclearLayout(
            "no column was recognised as answers, or those columns are empty. Name the columns "
            "that hold answers",
            hint=COLUMNS_HINT,
        )
    if len({each.rater for each in layout.answers}) == 1:
        _take_fields(layout, ["categories"])


def _disputed(layout: Layout) -> list[Column]:
    items = layout.item_ids
    rated = list(zip(items, layout.fields["rater"].texts, strict=True))

    def varies(column: Column, within: Sequence[object]) -> bool:
        return len(set(zip(within, column.texts, strict=True))) > len(set(within))

    return [each for each in layout.free if varies(each, items) and not varies(each, rated)]


def _named(columns: Sequence[Column], usual: Sequence[str]) -> list[Column]:
    matching = [each for each in columns if plain_name(each.name) in usual]
    return sorted(matching, key=lambda each: usual.index(plain_name(each.name)))


def _rater_columns(layout: Layout, expected: Expected) -> Iterator[Column]:
    """Yield the columns that say who answered. In `id, human, judge`, both hold answers."""
    free = [each for each in layout.free if each.values and not names.is_id(each.name)]
    sides = [x for x in free if names.is_person(x.words) or names.is_machine(x.words)]
    for column in _named(layout.free, names.RATER_NAMES):
        others = [each for each in sides if each is not column]
        is_judge = names.is_machine(column.words)
        other_side = names.is_machine if expected.judges else names.is_person
        if is_judge != expected.judges and any(other_side(each.words) for each in others):
            continue
        holds_answers = "yes or no" in column.vocabulary and not column.values & {"0", "1"}
        once_each = any(x.is_unique for x in layout.columns if names.is_id(x.name))
        is_beside = once_each and any(map(column.shares_answers_with, others))
        if column.values and (layout.is_label_studio or not (holds_answers or is_beside)):
            yield column


def _item_columns(layout: Layout, expected: Expected) -> list[Column]:
    """List the columns that may identify the item, best first."""
    free = [each for each in layout.free if each.values]
    usual = _named(free, names.ITEM_NAMES)
    of_others = {*names.RATER_NAMES, "annotationid", "userid"}
    ids = [x for x in free if names.is_id(x.name) and plain_name(x.name) not in of_others]
    first = [x for x in free[:1] if _may_be_numbering(x) and not expected.key_of(x.name)]
    found = list(dict.fromkeys([*usual, *ids, *first]))
    if matching := [x for x in found if any(each in expected.items for each in x.values)]:
        return sorted(matching, key=lambda x: -sum(each in expected.items for each in x.values))
    repeating = [each for each in found if not each.is_unique]
    raters = layout.fields["rater"].values if "rater" in layout.fields else ()
    is_plain_id = bool(found) and plain_name(found[0].name) == "id" and not layout.is_label_studio
    if is_plain_id and found[0].is_unique and repeating and len(raters) > 1:
        raise UnclearLayout(
            f"either of {names_of([found[0], repeating[0]])} may say which item a row is about. "
            "Name the column that identifies the item",
            hint=ITEM_HINT,
        )
    return found


def _may_be_numbering(first: Column) -> bool:
    if plain_name(first.name) in names.FIRST_COLUMN_NAMES:
        return first.is_unique or "yes or no" not in first.vocabulary or len(first.values) > 2
    is_coded = all(any(map(str.isdigit, x)) and " " not in x and ":" not in x for x in first.values)
    is_rating = "a rating" in first.vocabulary and "a larger number" not in first.vocabulary
    return first.is_unique and is_coded and not is_rating


def _question_columns(layout: Layout, expected: Expected) -> Iterator[Column]:
    """Yield the columns that say what the rater was asked, as opposed to what the user asked."""
    items = layout.item_ids
    for column in _named(layout.free, (*names.QUESTION_NAMES, *names.LOOSE_QUESTION_NAMES)):
        is_usual = plain_name(column.name) in names.QUESTION_NAMES
        if not column.values or (not is_usual and expected.key_of(column.name)):
            continue
        asked = grouped(zip(items, column.texts, strict=False))
        several = any(len(set(each) - {""}) > 1 for each in asked.values())
        are_keys = all(len(each.split()) <= 3 and "?" not in each for each in column.values)
        repeat = len(column.values) <= max(1, len(column.cells) // 2)
        is_known = all(map(expected.key_of, column.values))
        is_constant = len(column.values) == 1 < len(set(items))
        # Only a column called `question` may hold what the user asked, in a few words.
        is_plain = plain_name(column.name) != "question" or all(" " not in x for x in column.values)
        is_asked = is_usual and (several or is_constant or (are_keys and (repeat or is_plain)))
        if is_known or is_asked or (several and repeat):
            yield column


def _take_notes(layout: Layout) -> None:
    """Give each column of notes to the answers that it is about, if those are one rater's."""
    for column in layout.free:
        if names.is_note(column.words) and not names.is_id(column.name):
            about = set(names.without_note(column.words))
            owners = [
                each
                for each in layout.answers
                if about <= {*each.column.words, *names.words_of(each.rater)}
            ]
            for each in owners if len({each.rater for each in owners}) == 1 else ():
                layout.notes.setdefault(each.column, []).append(column)


def _refuse_several_replies(layout: Layout) -> None:
    """Refuse one id for several replies, whose raters would be compared on different things."""
    items = layout.item_ids
    for column in (x for x in layout.unread if items and names.tells_replies_apart(x.words)):
        filled = {pair for pair in zip(items, column.texts, strict=True) if pair[0][0] and pair[1]}
        if len(filled) > len({item for item, _ in filled}):
            raise UnclearLayout(
                f"rows with one {layout.item[0].name} differ in {names_of([column])}. Name the "
                "columns that tell the items or the raters apart",
                hint=ITEM_HINT,
            )


def _refuse_twins(layout: Layout) -> None:
    """Refuse two columns of one name, as when a row above the header told them apart."""
    read = [*layout.item, *layout.fields.values(), *(each.column for each in layout.answers)]
    for column in read:
        name = plain_name(column.name)
        twins = [each for each in layout.columns if name and plain_name(each.name) == name]
        if any(each.cells != column.cells for each in twins):
            raise UnclearLayout(f"two columns are named {twins[0].name}. Keep one, or rename them")
