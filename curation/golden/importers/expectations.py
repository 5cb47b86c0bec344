"""What a table's row asks of an output: an answer, keywords, tool calls or criteria."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from curation.golden.importers.drafts import CaseDraft, is_blank, name_of
from curation.golden.importers.sheet_cells import as_typed
from curation.golden.importers.yaml_files import as_written
from curation.logs.files.field_names import first, plain_name, usual
from curation.logs.files.json_values import as_text, decoded_cell

# People and pandas write these where there is no answer yet.
_NO_ANSWER = frozenset({"nan", "n/a", "tbd", "todo", "-", "–", "—", "?"})
# A list under one of these is what the application returns, and not a choice of answers.
_OF_A_PROGRAM = usual("expected_output expected_result outputs")
_ONLY_FIELD = usual("answer output reference expected text response")
# The comma of 1,000 or 2,5 separates no keywords, unlike those of 1,2,3.
_WITH_COMMAS = r"(?<!\d)(?<!\d,)(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+,\d{1,2})(?!,?\d)"
_KEYWORD = re.compile(rf"(?:{_WITH_COMMAS}|[^;,|\n])+")


def listed(value: Any, separator: str | None) -> list[Any]:
    """A list's members. In text that is no list, `separator` is the pattern between them."""
    value = decoded_cell(value)
    if isinstance(value, str) and separator:
        value = [each.strip() for each in re.split(separator, value)]
    members = value if isinstance(value, list) else [value]
    return [as_written(each) for each in members if not is_blank(each)]


def answers_in(column: str, value: Any, *, in_sheet: bool) -> list[Any]:
    """The right answers in a cell: usually one, and none if it is still to be written."""
    value, name = decoded_cell(value) if in_sheet else value, plain_name(column)
    if isinstance(value, dict) and name == "answers" and "text" in value:
        value = value["text"]  # As in SQuAD, which also says where each answer starts.
    elif isinstance(value, dict) and name == "outputs" and len(value) == 1:
        ((key, inner),) = value.items()
        value = inner if plain_name(key) in _ONLY_FIELD else value
    is_choice = isinstance(value, list) and name not in _OF_A_PROGRAM
    if is_choice and all(isinstance(each, str) for each in value):
        answers = [each.strip() for each in value]
    else:
        answers = [value]
    return [
        as_text(each) if isinstance(each, int | float) else as_typed(each)
        for each in answers
        if not is_blank(each) and as_text(each).casefold() not in _NO_ANSWER
    ]


def add_checks(draft: CaseDraft, take: Callable[[str], dict[str, Any]]) -> None:
    """`take` gives the filled cells of a role, by the names of their columns."""
    for role, kind in (("keywords", "contains"), ("forbidden", "not_contains")):
        for column, cell in take(role).items():
            words = map(as_text, _keywords(cell))
            checks = ({"type": kind, "value": each, "ignore_case": True} for each in words)
            draft.add_checks(name_of(column), *checks)
    for column, cell in take("calls").items():
        _add_calls(draft, name_of(column), listed(cell, "[;,\n]"))
    for column, cell in take("criteria").items():
        sentences = _criteria(decoded_cell(cell))
        draft.add_checks(name_of(column), *({"type": "criterion", "value": s} for s in sentences))
    for column, cell in take("unreadable").items():
        named = [next(iter(each), "") for each in listed(cell, None) if _is_evaluator(each)]
        draft.lacks(name_of(f"{column} ({', '.join(named)})" if named else column))
    _doubt_the_choice(draft)


def _keywords(cell: Any) -> list[Any]:
    value = decoded_cell(cell)
    if isinstance(value, str):
        value = [each.strip() for each in _KEYWORD.findall(value)]
    return listed(value, None)


def _is_evaluator(given: Any) -> bool:
    return isinstance(given, dict) and len(given) == 1 and next(iter(given)).isidentifier()


def _add_calls(draft: CaseDraft, column: str, calls: list[Any]) -> None:
    for call in calls:
        if isinstance(call, str) and not re.fullmatch(r"[\w.:/-]+", call):
            draft.lacks(f"{column} in this notation")
            continue
        name = first(call, "name", "function.name", "tool") if isinstance(call, dict) else call
        keys = ("input_parameters", "inputParameters", "args", "arguments", "function.arguments")
        arguments = {"arguments": decoded_cell(given)} if (given := first(call, *keys)) else {}
        draft.add_checks(column, {"type": "tool_called", "name": name} | arguments)
        if first(call, "output") is not None:
            draft.lacks(f"a tool's output in {column}")


def _criteria(given: Any) -> Iterator[Any]:
    if not isinstance(given, dict):
        yield from map(as_text, listed(given, None))
    elif given.keys() & {"must", "must_not", "mustNot"}:
        yield from listed(given.get("must"), None)
        forbidden = listed(first(given, "must_not", "mustNot"), None)
        yield from (f"Does not do this: {each}" for each in forbidden)
    elif all(scores := [re.fullmatch(r"score(\d{1,3})_description", key) for key in given]):
        # Ragas describes each score, and a good output earns the highest.
        yield from [given[max(filter(None, scores), key=lambda s: int(s[1]))[0]]] if given else []
    else:
        yield from (f"{key}: {as_text(each)}" for key, each in given.items())


def _doubt_the_choice(draft: CaseDraft) -> None:
    """A number may count the choices from 0 or from 1, and no reply would give it."""
    given = draft.fields.get("input")
    choices = (
        list(map(as_text, listed(given.get("choices"), None))) if isinstance(given, dict) else []
    )
    if choices and any(str(each).isdecimal() and each not in choices for each in draft.answers):
        draft.lacks("an answer that numbers one of the choices")
