"""Finds the columns that hold answers, and whose answers to which question each holds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curation.logs.answer_tables import column_names as names
from curation.logs.answer_tables.choices import Expected
from curation.logs.answer_tables.column_names import Words
from curation.logs.answer_tables.columns import Column, UnclearLayout, names_of

COLUMNS_HINT = "Give --rater-columns A,B or --question-columns A,B, or --map answer=COLUMN."


class AnswerColumn(NamedTuple):
    """A column of answers. Its rater or question is empty where its name does not give one."""

    column: Column
    rater: str = ""
    question: str = ""


@dataclass
class AnswerFinder:
    """Chooses among the `columns` that have no other role."""

    columns: Sequence[Column]
    expected: Expected
    has_rater: bool
    has_question: bool
    # The columns in which two raters' rows for one item differ, so that they hold no fact about it.
    disputed: Collection[Column] = ()

    def find(self) -> list[AnswerColumn]:
        usable = [each for each in self.columns if self._may_be_answers(each)]
        # A sheet often has a judge's answers beside the people's, and each reader wants one side.
        machines = [each for each in usable if self._is_machine(each)]
        if self.expected.judges and machines:
            return [self._of_judge(each) for each in machines]
        own = [each for each in usable if not self._is_other_side(each)]
        if self.has_rater:
            found = self._questions(own)
        else:
            found = self._grid(usable, own) or self._raters(own) or self._of_one_rater(own)
        if self.has_question:
            return self._without_questions(found)
        return found

    def _may_be_answers(self, column: Column) -> bool:
        if self._is_known(column):
            return True
        is_aside = names.is_id(column.name) or names.is_note(column.words)
        is_asked = column.name.endswith("?")
        is_aside |= not is_asked and names.is_about_the_item(column.words)
        return bool(column.values) and not is_aside and column.may_hold_answers

    def _is_machine(self, column: Column) -> bool:
        # `model` and `model_a` say which system wrote the reply, unless they hold yes or no.
        says_which = "model" in column.words and column.words == names.words_of(column.name)
        says_which &= not names.is_criterion(column.words)
        return names.is_machine(column.words) and not (
            (says_which and "yes or no" not in column.vocabulary) or names.is_derived(column.words)
        )

    def _is_other_side(self, column: Column) -> bool:
        is_sentence = column.name.endswith("?") and len(column.words) > 2
        if self._is_known(column) or is_sentence:
            return False
        other = names.is_person if self.expected.judges else names.is_machine
        return other(column.words) or names.is_derived(column.words)

    def _is_known(self, column: Column) -> bool:
        return self.expected.key_of(column.name) is not None

    def _is_question(self, words: Words) -> bool:
        return names.is_criterion(words) or bool(self.expected.key_of("_".join(words)))

    def _asks(self, column: Column) -> bool:
        return (
            self._is_known(column) or column.name.endswith("?") or self._is_question(column.words)
        )

    def _of_judge(self, column: Column) -> AnswerColumn:
        """Read `gpt4_tone` as the judge `gpt4` and the question `tone`."""
        splits = [
            (rater, question)
            for head, tail in _splits(column.words)
            for rater, question in ((head, tail), (tail, head))
            if names.is_machine(rater) and not names.is_criterion(rater)
            if self._is_question(question) and not names.is_machine(question)
        ]
        known = [each for each in splits if self.expected.key_of("_".join(each[1]))]
        best = min(known or splits, key=lambda each: len(each[1]), default=(column.words, ()))
        return _answers(column, () if self.has_rater else best[0], best[1])

    def _grid(self, usable: Sequence[Column], own: Sequence[Column]) -> list[AnswerColumn]:
        """Read columns such as `ana_tone`, `ben_tone`, `ana_policy` and `ben_policy`."""
        tails, heads = defaultdict(set), defaultdict(set)
        for head, tail in (split for each in usable for split in _splits(each.words)):
            tails[head].add(tail)
            heads[tail].add(head)
        splits = [(x, *split) for x in own if not self._is_known(x) for split in _splits(x.words)]
        inner = [(a, b) for _, a, b in splits if len(tails[a]) > 1 and len(heads[b]) > 1]
        # A rater may not have answered every question, so one half of a name is enough to join.
        cells = {
            each: (head, tail)
            for each, head, tail in splits
            if any(head == first or tail == second for first, second in inner)
        }
        if not cells:
            return []
        sides = [{split[side] for split in cells.values()} for side in (0, 1)]
        first, second = (self._likeness_to_raters(side) for side in sides)
        raters = int(second > first)
        if first == second or not all(map(names.may_be_rater, sides[raters])):
            raise self._unclear(list(cells))
        self._refuse_numbered_replies(sides[raters], list(cells))
        return [_answers(each, split[raters], split[1 - raters]) for each, split in cells.items()]

    def _likeness_to_raters(self, side: set[Words]) -> float:
        titled = sum(names.titled_rater(each) is not None for each in side)
        return (titled - sum(map(self._is_question, side))) / len(side)

    def _raters(self, columns: Sequence[Column]) -> list[AnswerColumn]:
        """Read a column for each of several raters."""
        titled = {x: split for x in columns if (split := self._titled(x))}
        if len({rater for rater, _ in titled.values()}) > 1:
            numbers = {rater[-1:] for rater, _ in titled.values()}
            # Beside `label_1` and `label_2`, `rater_1` and `rater_2` hold the raters' names.
            if len(beside := [x for x in columns if x.words in numbers and x not in titled]) > 1:
                raise UnclearLayout(
                    f"either {names_of(titled)} or {names_of(beside)} may hold the answers. "
                    "Name the columns that hold answers",
                    hint=COLUMNS_HINT,
                )
            return [_answers(each, *split) for each, split in titled.items()]
        if shared := self._on_one_question(columns):
            return shared
        plain = [x for x in columns if names.may_be_rater(x.words) and not self._asks(x)]
        group = max(
            ([x for x in plain if x.shares_answers_with(y)] for y in plain), key=len, default=[]
        )
        # One stray answer is no reason to drop a rater, so the group takes in its members' likes.
        group = [x for x in plain if any(map(x.shares_answers_with, group))]
        if len(group) < 2:
            return []
        asking = [x for x in columns if self._asks(x) and any(map(x.shares_answers_with, group))]
        if len(asking) >= len(group):
            return []
        if asking:
            raise self._unclear([*group, *asking])
        self._refuse_numbered_replies({each.words for each in group}, group)
        return [_answers(each, each.words, ()) for each in group]

    def _titled(self, column: Column) -> tuple[Words, Words] | None:
        split = None if self._is_known(column) else names.titled_rater(column.words)
        if split and len(split[0]) == 1 and split[0] != ("human",) and names.may_be_rater(split[1]):
            return split[1], ()  # As in `annotator_ana`.
        return split

    def _on_one_question(self, columns: Sequence[Column]) -> list[AnswerColumn]:
        """Read columns such as `tone_ana` and `tone_ben`."""
        raters = defaultdict[Words, dict[Column, Words]](dict)
        for column in (each for each in columns if not self._is_known(each)):
            for head, tail in _splits(column.words):
                for question, rater in ((head, tail), (tail, head)):
                    is_stem = len("".join(question)) > 3 and question != ("should",)
                    if is_stem and self._is_question(question) and names.may_be_rater(rater):
                        raters[question][column] = rater
        question = max(raters, key=lambda each: (len(raters[each]), len(each)), default=())
        group = list(raters[question])
        if len(group) < 2:
            return []
        if any(
            self._asks(each) and each.words != question for each in columns if each not in group
        ):
            # Beside `tone`, `accuracy_dates` and `accuracy_prices` are as likely to be questions.
            raise self._unclear(columns)
        self._refuse_numbered_replies(set(raters[question].values()), group)
        return [_answers(each, raters[question][each], question) for each in group]

    def _of_one_rater(self, columns: Sequence[Column]) -> list[AnswerColumn]:
        titled = [_answers(x, *split) for x in columns if (split := self._titled(x))]
        known = [x for x in columns if self._is_known(x)]
        return titled if titled and not known else self._questions(columns)

    def _questions(self, columns: Sequence[Column]) -> list[AnswerColumn]:
        """Read a column for each question, or the one column that is only called `label`."""
        unnamed = [x for x in columns if x.words in ((), ("human",))]
        asking = [x for x in columns if (self._asks(x) or x in self.disputed) and x not in unnamed]
        if self.has_question and unnamed:
            asking = []
        if len(unnamed) > 1:
            # Beside `label`, a column called `answer` holds what the model answered.
            unnamed = [x for x in unnamed if names.words_of(x.name) != ("answer",)] or unnamed
        if not asking and len(unnamed) == 1:
            return [AnswerColumn(unnamed[0], question=self.expected.key_of(unnamed[0].name) or "")]
        sure = [*asking, *unnamed]
        if not sure and len(columns) > 1 and not self.has_rater:
            raise self._unclear(columns)
        alike = [x for x in columns if not sure or any(map(x.shares_answers_with, asking))]
        chosen = [each for each in columns if each in sure or each in alike]
        return [AnswerColumn(each, question=self._question_in(each)) for each in chosen]

    def _question_in(self, column: Column) -> str:
        """Name a column's question. `tone_score` answers `tone`, if that is known."""
        short = "_".join(each for each in column.words if each != "human")
        return self.expected.key_of(column.name) or self.expected.key_of(short) or column.name

    def _without_questions(self, found: list[AnswerColumn]) -> list[AnswerColumn]:
        """Where each row names its question, a rater can have only one column."""
        if len({each.rater for each in found}) < len(found):
            raise UnclearLayout(
                f"it is unclear which of {names_of(x.column for x in found)} holds the answers. "
                "Name the columns that hold answers",
                hint=COLUMNS_HINT,
            )
        return [each._replace(question="") for each in found]

    def _refuse_numbered_replies(self, raters: set[Words], group: Sequence[Column]) -> None:
        """Beside `reply_a` and `reply_b`, `score_a` and `score_b` are not two raters' scores."""
        others = (each.words for each in self.columns if each not in group)
        about = (x for x in others if names.is_about_the_item(x) or names.is_machine(x))
        if len(raters & {words[-1:] for words in about if len(words) > 1}) > 1:
            raise self._unclear(group)

    def _unclear(self, columns: Sequence[Column]) -> UnclearLayout:
        return UnclearLayout(
            f"it is unclear whether {names_of(columns)} are raters or questions. "
            "Name the columns that hold answers",
            hint=COLUMNS_HINT,
        )


def _splits(words: Words) -> Iterator[tuple[Words, Words]]:
    return ((words[:at], words[at:]) for at in range(1, len(words) if len(words) <= 8 else 0))


def _answers(column: Column, rater: Words, question: Words) -> AnswerColumn:
    return AnswerColumn(
        column, *(names.spelled(each, column.name) if each else "" for each in (rater, question))
    )
