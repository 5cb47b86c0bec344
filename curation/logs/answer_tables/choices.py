"""What the user says about a table of answers, and what the command that reads it expects."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from curation.errors import BadInput
from curation.logs.answer_tables.cells import FIELDS
from curation.logs.files.field_names import plain_name
from curation.model.question_kinds.base import QuestionKind
from curation.model.rubric import Question


@dataclass(frozen=True)
class TableChoices:
    """How to read a table, where its columns do not say.

    `mapping` gives the column of a field. An entry of `rater_columns` or `question_columns` is a
    column, or the start or end of several columns' names, and may rename it: `Helpful?=task`.
    `rater` and `question` are for a table that names none. `blind` overrules the file.
    """

    mapping: Mapping[str, str] = field(default_factory=dict)
    rater_columns: tuple[str, ...] = ()
    question_columns: tuple[str, ...] = ()
    rater: str = ""
    question: str = ""
    blind: bool | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if unknown := set(self.mapping) - set(FIELDS):
            raise BadInput(
                f"An answers table has no field '{min(unknown)}'. It has: {', '.join(FIELDS)}."
            )
        if "answer" in self.mapping and self.names_answer_columns:
            raise BadInput("Name either the one column of answers, or several columns. Not both.")

    @property
    def names_answer_columns(self) -> bool:
        return bool(self.rater_columns or self.question_columns)


@dataclass(frozen=True)
class Expected:
    """What is known about the answers before the table is read.

    `questions` maps each key or prompt to its key, and `items` holds the ids. `rater` and
    `question` stand in where nothing names one. With `by_line`, a table may lack ids.
    `kinds` has each known question's kind, by its key.
    """

    judges: bool = False
    questions: Mapping[str, str] = field(default_factory=dict)
    items: Collection[str] = ()
    rater: str = ""
    question: str = ""
    by_line: bool = False
    kinds: Mapping[str, QuestionKind] = field(default_factory=dict)

    @classmethod
    def answers_to(
        cls, questions: Iterable[Question], *, judges: bool = False, items: Collection[str] = ()
    ) -> Self:
        asked = list(questions)
        names = {each.prompt: each.key for each in asked} | {each.key: each.key for each in asked}
        keys = set(names.values())
        kinds = {each.key: each.kind_rules for each in asked}
        return cls(judges, names, items, question=keys.pop() if len(keys) == 1 else "", kinds=kinds)

    def kind_of(self, name: str) -> QuestionKind | None:
        return self.kinds.get(self.key_of(name or self.question) or "") if self.kinds else None

    def key_of(self, name: str) -> str | None:
        """Find the known question that a name spells."""
        return self.questions.get(name) or self._plain_questions.get(plain_name(name))

    @cached_property
    def _plain_questions(self) -> dict[str, str]:
        return {plain_name(name): key for name, key in self.questions.items() if plain_name(name)}
