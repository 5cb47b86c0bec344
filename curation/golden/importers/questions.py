"""Tables of questions and expected answers. DeepEval, Ragas and Inspect write such tables too."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from curation.errors import BadInput
from curation.golden.cases.files import fields_of, refuse_spreadsheet_error
from curation.golden.importers import expectations
from curation.golden.importers.columns import ambiguous, choose_columns, is_own_check
from curation.golden.importers.drafts import CaseDraft, Notes, Row, is_blank, name_of
from curation.golden.importers.options import CaseFileOptions
from curation.golden.importers.sheet_cells import as_shown, as_typed
from curation.golden.importers.yaml_files import as_written
from curation.logs.files.field_names import MISSING, follow, plain_name, steps_of, usual
from curation.logs.files.json_values import as_text, decoded_cell
from curation.logs.files.records import Unreadable
from curation.logs.normalize.messages import read_messages
from curation.model.conversation import Message

Columns = Mapping[str, Sequence[str]]

_MUST_BE_ONE = ("input", "reference", "id", "documents")
_KEPT_AS_THEY_ARE = usual("observed recording policy_version fictional quarantine_reason")
_KEYWORDS = {"risk": ("low", "medium", "high"), "status": ("active", "quarantined", "retired")}
_SPEAKERS = {"role", "type", "from"}


def question_drafts(rows: list[Row], options: CaseFileOptions, notes: Notes) -> Iterator[CaseDraft]:
    names = list(dict.fromkeys(name for row in rows for name in row.values))
    file = rows[0].place.file
    columns = choose_columns(names, options.columns, file, may_lack=options.allow_weaker)
    if columns["input"] and columns["reference"]:
        asked, expected = (", ".join(map(name_of, columns[role])) for role in _MUST_BE_ONE[:2])
        if (plain_name(asked), plain_name(expected)) != ("input", "reference"):
            notes.add(f"The question is read from {asked}, and the expected answer from {expected}")
    # The application gets every input in one shape, even where a row has no documents.
    beside = [name for role in ("documents", "system") for name in columns[role]]
    as_chat = any(not is_blank(_at(row, name)) for row in rows for name in beside)
    is_object = len(options.columns.get("input", ())) > 1
    noted: dict[str, None] = {}
    for row in rows:
        cells = _Cells(row, columns)
        if draft := _draft(cells, notes, as_chat=as_chat, is_object=is_object):
            others = cells.rest()
            noted |= dict.fromkeys(others)
            if others:
                draft.fields["metadata"] = others | draft.fields.get("metadata", {})
            yield draft
    if noted:
        listed = ", ".join(map(name_of, noted))
        notes.add(f"These columns are kept as metadata, and no check reads them: {listed}")


def _at(row: Row, name: str) -> Any:
    value = row.values.get(name, MISSING)
    if value is MISSING and ("." in name or "[" in name):
        value = follow(row.values, steps_of(name))
    return None if value is MISSING else value


def _tidy(value: Any) -> Any:
    value = as_written(as_shown(value))
    return value.strip().replace("\r\n", "\n") if isinstance(value, str) else value


class _Cells:
    """A row that remembers which of its cells were read, so that none is lost."""

    def __init__(self, row: Row, columns: Columns) -> None:
        self.row, self.columns = row, columns
        skipped = columns.get("skip", ())
        self.unread = {k: v for k, v in row.values.items() if k not in skipped and not is_blank(v)}

    def take_all(self, role: str) -> dict[str, Any]:
        found = {name: _tidy(_at(self.row, name)) for name in self.columns[role]}
        for name in found:
            self.unread.pop(name, None)
        return {name: value for name, value in found.items() if not is_blank(value)}

    def take(self, role: str) -> tuple[str, Any]:
        """The name and value of the role's one column."""
        found = self.take_all(role)
        if role in _MUST_BE_ONE and len({as_text(each) for each in found.values()}) > 1:
            raise ambiguous(role, list(found), self.row.place)
        first = next(iter(found.items()), ("", None))
        self.unread |= {name: value for name, value in found.items() if value != first[1]}
        if role in _MUST_BE_ONE and self.row.in_sheet and isinstance(first[1], str):
            refuse_spreadsheet_error(first[1], f"{self.row.place}, column {name_of(first[0])}")
        return first

    def take_own(self, notes: Notes) -> dict[str, Any]:
        """The fields that are named as in our own cases."""
        own = {name: value for name, value in self.unread.items() if self._is_own(name, value)}
        self.unread = {name: value for name, value in self.unread.items() if name not in own}
        place = self.row.place
        return fields_of(own, str(place), self.row.in_sheet, lambda text: notes.add(text, place))

    def rest(self) -> dict[str, Any]:
        return {name: _tidy(value) for name, value in self.unread.items()}

    def _is_own(self, name: str, value: Any) -> bool:
        head, dot, _ = name.partition(".")
        if words := _KEYWORDS.get(plain_name(name)):
            return as_text(value).strip().lower() in words
        if dot and plain_name(head) in ("input", "metadata"):
            return self.row.in_sheet and (plain_name(head) != "input" or not self.columns["input"])
        if plain_name(name) == "source":
            source = decoded_cell(value)
            return isinstance(source, dict) and "kind" in source
        return is_own_check(name) or plain_name(name) in _KEPT_AS_THEY_ARE


def _draft(cells: _Cells, notes: Notes, *, as_chat: bool, is_object: bool) -> CaseDraft | None:
    place, filled = cells.row.place, len(cells.unread)
    asked = cells.take_all("input") if is_object else cells.take("input")[1]
    draft = CaseDraft(place, cells.take_own(notes))
    is_checked = "expect" in draft.fields or bool(_filled_among(cells.row, "checks"))
    if "input" not in draft.fields:
        asked = cells.unread.get("scenario") if is_blank(asked) else asked
        if is_blank(asked):
            notes.add("A row with no question is left out", place)
            return None
        if cells.row.in_sheet:
            asked = decoded_cell(as_typed(asked))
        draft.asked = _input(asked, draft, notes)
        draft.fields["input"] = _with_context(draft.asked, cells, as_chat=as_chat)
    name, expected = cells.take("reference")
    answers = expectations.answers_in(name, expected, in_sheet=cells.row.in_sheet)
    if len(answers) > 1:
        notes.add(
            f"The list in {name_of(name)} is read as answers of which any one is right", place
        )
    if answers and (is_checked or (plain_name(name) == "reference" and "checks" in draft.fields)):
        draft.fields["reference"] = answers[0]  # Its author has said how to check it.
    else:
        draft.answers = answers
    expectations.add_checks(draft, cells.take_all)
    if cells.row.in_sheet and filled == 1 and cells.columns["reference"]:
        # It may as well be a heading or a footnote.
        notes.add("A row with one filled cell and no expected answer is left out", place)
        return None
    _describe(draft, cells)
    return draft


def _filled_among(row: Row, field: str) -> list[str]:
    return [k for k, v in row.values.items() if plain_name(k) == field and not is_blank(v)]


def _input(asked: Any, draft: CaseDraft, notes: Notes) -> Any:
    """The question as it is, or a conversation in the chat shape."""
    is_chat = isinstance(asked, list) and all(
        isinstance(each, dict) and each.keys() & _SPEAKERS for each in asked
    )
    if not is_chat:
        return asked
    try:
        messages = [Message.model_validate(each).as_json() for each in read_messages(asked)]
    except (Unreadable, ValueError):
        draft.lacks("a conversation in this shape")
        return asked
    if any(_is_not_text(each.get("content")) for each in asked):
        draft.lacks("an image, a sound or a file in the question")
    users = [place for place, each in enumerate(messages) if each["role"] == "user"]
    if users and messages[-1]["role"] == "assistant":
        notes.add("The replies after the user's last message are kept as metadata", draft.place)
        draft.fields.setdefault("metadata", {})["replies"] = messages[users[-1] + 1 :]
        messages = messages[: users[-1] + 1]
    return {"messages": messages}


def _is_not_text(content: Any) -> bool:
    parts = content if isinstance(content, list) else ()
    kinds = (as_text(each.get("type")) for each in parts if isinstance(each, dict))
    return any(re.search("image|audio|video|document|file", kind) for kind in kinds)


def _with_context(asked: Any, cells: _Cells, *, as_chat: bool) -> Any:
    """The input with the row's choices, documents and system prompt."""
    column, passages = cells.take("documents")
    _, system = cells.take("system")
    _, choices = cells.take("choices")
    beside = {"choices": expectations.listed(choices, ",")} if choices else {}
    if not (as_chat or beside):
        return asked
    if as_chat and cells.columns["documents"]:
        is_deepeval = "expected_output" in cells.row.values and "context" in column
        texts = expectations.listed(passages, r"\|" if is_deepeval else None)
        beside["documents"] = [_document(at, each) for at, each in enumerate(texts, 1)]
    if not isinstance(asked, dict):
        user = {"role": "user", "content": as_text(asked)}
        asked = {"messages": [user]} if as_chat else {"question": asked}
    if system and isinstance(asked.get("messages"), list):
        first = {"role": "system", "content": as_text(system)}
        asked = asked | {"messages": [first, *asked["messages"]]}
    elif system:
        beside["system"] = system
    if clash := beside.keys() & asked.keys():
        raise BadInput(f"{cells.row.place}: {min(clash)} is given twice. Skip one column.")
    return asked | beside


def _document(number: int, given: Any) -> Any:
    return given if isinstance(given, dict) else {"id": str(number), "text": as_text(given)}


def _describe(draft: CaseDraft, cells: _Cells) -> None:
    for role in ("id", "description"):
        if (value := cells.take(role)[1]) is not None:
            draft.fields[role] = as_text(value)
    for role in ("tags", "categories"):
        if values := expectations.listed(cells.take(role)[1], "[;,\n]"):
            draft.fields[role] = [as_text(each) for each in values]
    name, value = cells.take("metadata")
    if value is not None:
        value = decoded_cell(value)
        given = value if isinstance(value, dict) else {name: value}
        draft.fields["metadata"] = given | draft.fields.get("metadata", {})
