"""Reads the answers in the exports of Label Studio and Argilla, whatever their items hold."""

from collections.abc import Callable
from typing import Any, NamedTuple

from curation.errors import BadInput
from curation.logs.answer_tables.choices import Expected, TableChoices
from curation.logs.answer_tables.logged import Logged, logged_rows
from curation.logs.answer_tables.rater_slots import Records
from curation.logs.files.field_names import MISSING, follow, steps_of
from curation.logs.formats import argilla, label_studio
from curation.logs.formats.log_format import BAD_RECORD
from curation.logs.normalize.conversations import MISSHAPEN
from curation.logs.normalize.values import identifier
from curation.model.conversation import LoggedScore
from curation.model.plurals import counted
from curation.model.rubric_answers import AnswerRow

Record = dict[str, Any]


class Tool(NamedTuple):
    name: str
    recognises: Callable[[Record], bool]
    id_of: Callable[[Record], Any]
    fields_of: Callable[[Record], Record]
    scores_in: Callable[[Record], list[LoggedScore]]


_TOOLS = [
    Tool(name, each.recognises, each.id_of, each.fields_of, each.scores_in)
    for name, each in (("Label Studio", label_studio), ("Argilla", argilla))
]


def tool_of(records: Records) -> Tool | None:
    return next((x for x in _TOOLS if any(x.recognises(each) for _, each in records[:200])), None)


def exported_rows(
    tool: Tool, records: Records, where: str, choices: TableChoices, expected: Expected
) -> tuple[list[AnswerRow], list[str]]:
    """Read people's answers or, for judges, the predictions and suggestions."""
    if choices.rater_columns or set(choices.mapping) - {"item_id"}:
        raise BadInput(f"{where} is an export of {tool.name}, which has no columns to name.")
    found, others, unanswered = [], 0, 0
    for number, (line, record) in enumerate(records, 1):
        try:
            scores, item = tool.scores_in(record), _item_of(tool, record, choices)
        except BAD_RECORD:
            raise BadInput(f"{where}, line {line}: {MISSHAPEN}.") from None
        if item is None and (choices.mapping or not expected.by_line):
            raise BadInput(
                f"{where}, line {line}: this record has no id. Name the column that identifies "
                "the item.",
                hint="Give --map item_id=FIELD.",
            )
        own = [each for each in scores if each.by_person != expected.judges]
        others, unanswered = others + len(scores) - len(own), unanswered + (not own)
        found += [Logged(item or f"record {number}", line, each) for each in own]
    rows, notes = logged_rows(_renamed(found, choices), blind=choices.blind)
    if others:
        whose = "by people" if expected.judges else "by models, which can be read as verdicts"
        notes.append(f"Left out {counted(others, 'answer')} {whose}.")
    if unanswered:
        notes.append(f"Left out {counted(unanswered, 'item')} with no answer.")
    return rows, notes


def _item_of(tool: Tool, record: Record, choices: TableChoices) -> str | None:
    if "item_id" not in choices.mapping:
        return identifier(tool.id_of(record))
    place = record | tool.fields_of(record)
    values = [follow(place, steps_of(each)) for each in choices.mapping["item_id"].split("+")]
    parts = [None if each is MISSING else identifier(each) for each in values]
    return "/".join(filter(None, parts)) if all(parts) else None


def _renamed(found: list[Logged], choices: TableChoices) -> list[Logged]:
    """Keep the questions that the user named, under the names given to them."""
    entries = (x.partition("=") for text in choices.question_columns for x in text.split(","))
    named = {name.strip(): renamed.strip() or name.strip() for name, _, renamed in entries}
    if unknown := named.keys() - {each.score.question for each in found}:
        raise BadInput(f"Nobody has answered a question '{min(unknown)}'.")

    def renamed(score: LoggedScore) -> LoggedScore:
        if score.question in named:
            return score.model_copy(update={"question": named[score.question]})
        return score.model_copy(
            update={"left_out": score.left_out or "their question was not named"}
        )

    return [each._replace(score=renamed(each.score)) for each in found] if named else found
