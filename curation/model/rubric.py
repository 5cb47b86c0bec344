"""Rubrics: versioned lists of questions."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from curation.errors import NotFound
from curation.model.digests import digest_of
from curation.model.question_kinds import DEFAULT_KIND, QUESTION_KINDS
from curation.model.question_kinds.base import QuestionKind
from curation.model.question_kinds.preference import Preference
from curation.model.question_kinds.text import WORDLESS, Text
from curation.model.record import Record, is_none
from curation.model.rubric_answers import (
    CANNOT_TELL,
    NOT_APPLICABLE,
    NOTHING,
    RESERVED_ANSWERS,
    answer_key,
    reserved_spelled,
)

Scope = Literal["conversation", "last_reply"]

DEFAULT_RUBRIC = "default"
COMPARISON_RUBRIC = "compare"
MAX_QUESTIONS = 20
KEY_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
KEY_RULE = "one word of up to 64 letters (a to z), digits, - and _"

# A scale's options are typed as numbers, and a stray space must not make a new question.
_AS_TYPED = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class Example(Record):
    """A short illustration of when to give an answer."""

    model_config = _AS_TYPED

    answer: str
    text: str = Field(min_length=1)


class Question(Record):
    """One question of a rubric. What depends on its `kind` is in `question_kinds`."""

    model_config = _AS_TYPED

    key: str = Field(pattern=KEY_PATTERN)
    prompt: str
    kind: str = DEFAULT_KIND
    options: tuple[str, ...]
    option_labels: dict[str, str] = Field(default_factory=dict)
    passing: tuple[str, ...] = ()
    minimum: float | None = Field(default=None, allow_inf_nan=False, exclude_if=is_none)
    maximum: float | None = Field(default=None, allow_inf_nan=False, exclude_if=is_none)
    guidance: str = ""
    examples: tuple[Example, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _fill_in_fixed_options(cls, data: Any) -> Any:
        if isinstance(data, dict):
            kind = QUESTION_KINDS.get(str(data.get("kind", DEFAULT_KIND)))
            if kind and not kind.takes_options:
                return {"options": kind.fixed_options, "passing": kind.default_passing} | data
        return data

    @field_validator("kind", mode="before")
    @classmethod
    def _is_a_kind(cls, kind: Any) -> Any:
        if str(kind) not in QUESTION_KINDS:
            *others, last = map(repr, QUESTION_KINDS)
            raise ValueError(f"Input should be {', '.join(others)} or {last}")
        return kind

    @field_validator("key", mode="before")
    @classmethod
    def _is_a_key(cls, key: Any) -> Any:
        if isinstance(key, str) and not re.fullmatch(KEY_PATTERN, key.strip()):
            raise ValueError(f"a key is {KEY_RULE}")
        return key

    @field_validator("prompt", mode="before")
    @classmethod
    def _asks_something(cls, prompt: Any) -> Any:
        if isinstance(prompt, str) and not prompt.strip():
            raise ValueError("this cannot be empty")
        return prompt

    @field_validator("options", mode="before")
    @classmethod
    def _has_enough_options(cls, options: Any, info: ValidationInfo) -> Any:
        kind = QUESTION_KINDS[info.data.get("kind", DEFAULT_KIND)]
        if isinstance(options, list | tuple) and len(options) not in (counts := kind.option_counts):
            if not counts[-1]:
                raise ValueError(f"a {kind.name} question has none")
            raise ValueError(f"give {counts[0]} to {counts[-1]} of them")
        return options

    @model_validator(mode="after")
    def _answers_are_options(self) -> Self:
        self.kind_rules.check(self)
        keys = {answer_key(option) for option in self.options}
        if len(keys) < len(self.options) or "" in keys:
            raise ValueError("each option needs a name of its own")
        if reserved := keys & RESERVED_ANSWERS:
            raise ValueError(f"{min(reserved)} is a reserved answer, so it cannot be an option")
        shown = (each.answer for each in self.examples if not self.is_answer(each.answer))
        self.refuse_unknown_options((*self.option_labels, *shown))
        return self

    def refuse_unknown_options(self, named: Iterable[str]) -> None:
        if unknown := set(named) - set(self.options):
            among = f"among the options {', '.join(self.options)}"
            raise ValueError(f"'{min(unknown)}' is not {among if self.options else 'an answer'}")

    def digest(self) -> str:
        """Identify what was asked. Answers are comparable when this and the scope match."""
        # `passing` is left out: it changes how we count, not what people read.
        examples = [[example.answer, example.text] for example in self.examples]
        wording = [self.prompt, self.guidance, self.options, self.option_labels, examples]
        return digest_of(wording + self.kind_rules.also_asked(self))[:16]

    @property
    def kind_rules(self) -> QuestionKind:
        return QUESTION_KINDS[self.kind]

    @property
    def is_preference(self) -> bool:
        return self.kind == Preference.name

    @property
    def open_answers(self) -> tuple[str, ...]:
        """The options, and the reserved answers that a reviewer or a judge may give."""
        return (*self.options, NOT_APPLICABLE, CANNOT_TELL)

    def is_answer(self, answer: str) -> bool:
        """Whether this is an answer in its stored form, and not a reserved one."""
        return answer in self.options or self.kind_rules.spelled(self, answer) == answer

    def accepts(self, answer: str) -> bool:
        """Whether a reviewer or a judge may give this answer."""
        return answer in (NOT_APPLICABLE, CANNOT_TELL) or self.is_answer(answer)

    def describe_answers(self, *also: str) -> str:
        """What may be answered, to end the sentence "The answer must be"."""
        return self.kind_rules.expected(self, (NOT_APPLICABLE, CANNOT_TELL, *also))

    def passes(self, answer: str) -> bool | None:
        """Say whether an answer passes. None if it is reserved, or if no answer passes."""
        if not self.passing or not self.is_answer(answer):
            return None
        return self.kind_rules.passes(self, answer)

    def rank(self, answer: str) -> int | None:
        """The answer's position among ordered options, where the worst is 0."""
        option = self.answer_spelled(answer)
        ranked = self.kind_rules.ordered and option in self.options
        return self.options.index(option) if ranked else None

    def answer_spelled(self, text: str) -> str | None:
        """The answer or reserved answer that `text` spells, in any letter case."""
        return self.kind_rules.spelled(self, text) or reserved_spelled(text)


class Rubric(Record):
    model_config = _AS_TYPED

    name: str = Field(pattern=KEY_PATTERN)
    description: str = ""
    require_category_on_failure: bool = False
    require_note_on_failure: bool = False
    questions: tuple[Question, ...] = Field(min_length=1, max_length=MAX_QUESTIONS)

    @model_validator(mode="after")
    def _keys_differ(self) -> Self:
        keys = [question.key.casefold() for question in self.questions]
        if repeated := {key for key in keys if keys.count(key) > 1}:
            raise ValueError(f"two questions have the key '{min(repeated)}'")
        return self

    @property
    def compares(self) -> bool:
        """Whether it asks for a preference, so that its items must be comparisons."""
        return any(each.is_preference for each in self.questions)

    @property
    def comparable(self) -> tuple[Question, ...]:
        """The questions on which people can agree or disagree."""
        return tuple(each for each in self.questions if each.kind_rules.comparable)

    def written(self, answers: Mapping[str, str]) -> dict[str, str]:
        """Those of a label's answers that are in a person's own words."""
        keys = (each.key for each in self.questions if each.kind == Text.name)
        return {key: answers[key] for key in keys if answers.get(key, NOTHING) not in WORDLESS}

    def question(self, key: str) -> Question | None:
        return next(
            (each for each in self.questions if each.key.casefold() == key.casefold()), None
        )

    def required_question(self, key: str) -> Question:
        if question := self.question(key):
            return question
        keys = ", ".join(each.key for each in self.questions)
        raise NotFound(f"The rubric '{self.name}' has no question '{key}'. It has: {keys}.")

    def digest(self) -> str:
        """Identify the rubric's content. An edit that changes this makes a new version."""
        questions = [[q.key, q.kind, q.digest(), sorted(q.passing)] for q in self.questions]
        required = [self.require_category_on_failure, self.require_note_on_failure]
        return digest_of([self.description, required, questions])[:16]


class RubricVersion(Record):
    """A rubric as it was when a new queue or an edit recorded it."""

    id: int
    version: int
    rubric: Rubric

    @cached_property
    def question_digests(self) -> dict[str, str]:
        """Each question's digest by its key. Every label stores them."""
        return {each.key: each.digest() for each in self.rubric.questions}
