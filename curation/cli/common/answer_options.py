"""The options that say how a table of labels or verdicts is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from curation.cli.common.options import Encoding, OptionGroup, option
from curation.errors import BadInput

if TYPE_CHECKING:
    from curation.logs.answer_tables import TableChoices

COLUMNS = "Where the columns do not say"

ImportedQuestion = Annotated[
    str, option(COLUMNS, "KEY", "The question that was answered, if the table names none.")
]
Blind = Annotated[
    bool | None,
    option(
        COLUMNS,
        "",
        "Whether the raters saw no other answer, whatever the file says.",
        "--blind/--not-blind",
    ),
]


@dataclass(frozen=True)
class TableOptions(OptionGroup):
    mapping: Annotated[
        list[str] | None,
        option(
            COLUMNS,
            "FIELD=COLUMN",
            "The column of item_id (A+B for several), rater, question, answer or note. Repeatable.",
            "--map",
        ),
    ] = None
    rater_columns: Annotated[
        list[str] | None, option(COLUMNS, "A,B", "The columns that each hold one rater's answers.")
    ] = None
    question_columns: Annotated[
        list[str] | None,
        option(COLUMNS, "A,B=KEY", "The columns that each hold the answers to one question."),
    ] = None
    rater: Annotated[str, option(COLUMNS, "NAME", "Who answered, if the table names nobody.")] = ""
    encoding: Encoding = None

    def choices(self, question: str = "", blind: bool | None = None) -> "TableChoices":
        from curation.logs.answer_tables import TableChoices

        return TableChoices(
            mapped_columns(self.mapping, "--map"),
            tuple(self.rater_columns or ()),
            tuple(self.question_columns or ()),
            self.rater,
            question,
            blind,
            self.encoding,
        )


def mapped_columns(given: Sequence[str] | None, name: str) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for text in given or ():
        field, _, column = (part.strip() for part in text.partition("="))
        field = "item_id" if field == "id" else field
        if not column or mapping.setdefault(field, column) != column:
            raise BadInput(f"{name} takes FIELD=COLUMN, once for each field, such as rater=who.")
    return mapping
