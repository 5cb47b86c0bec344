"""Matching imported verdicts to stored conversations, by their ids and never by redacted text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple, cast, get_args

from curation.errors import BadInput
from curation.model.queue import Queue
from curation.model.rubric import DEFAULT_RUBRIC, Question, Rubric, Scope
from curation.model.rubric_answers import AnswerRow, answer_key
from curation.sampling.catalog.identity import check_source, output_hash, qualified, source_id_hash
from curation.store.conversations.records import StoredId, known_ids
from curation.store.db.schema import Transaction
from curation.store.queues.records import all_queues, get_queue, items_of
from curation.store.review.rubrics import comparable_digests
from curation.workspace.core.context import Context
from curation.workspace.review.rubrics import load_rubric, rubric_names


class Unmatched(Enum):
    NOT_STORED = (
        "no stored conversation has their item_id. Import or queue the logs first, and name "
        "the same source as they had."
    )
    OTHER_OUTPUT = "their output is not the last reply of the conversation with that id."
    AMBIGUOUS = "several conversations have their item_id. Use the ids as they are stored."
    NO_COMPARISON = (
        "they prefer one of two replies, and their item is a single conversation. If a comparison "
        "has that id too, name its queue."
    )


def match_conversations(
    tx: Transaction, key: bytes, rows: Sequence[AnswerRow], *, source: str, queue: str | None
) -> list[str | Unmatched]:
    """For each row, its conversation's id or why it has none."""
    check_source(source)
    ids = {row.item_id: qualified(source, row.item_id) for row in rows}
    # The hash finds an id's variants (ID~DIGEST), and ids that were too personal to store.
    hashes = {item_id: source_id_hash(key, full) for item_id, full in ids.items()}
    by_id, by_hash = {}, defaultdict(list)
    for each in known_ids(tx, {*ids, *ids.values()}, hashes.values()):
        by_id[each.id] = each
        by_hash[each.source_id_hash].append(each)
    # A comparison has the id ID~DIGEST if one of its own runs was stored first, as ID.
    named = get_queue(tx, queue) if queue else None
    comparisons = items_of(tx, named) if named and named.rubric.rubric.compares else []
    compared = {item.conversation_id for item in comparisons}
    matches = []
    for row in rows:
        exact = by_id.get(ids[row.item_id])
        if not exact and (as_stored := by_id.get(row.item_id)) and as_stored.source == source:
            exact = as_stored
        output = None if row.output is None else output_hash(key, row.output)
        namesakes = by_hash[hashes[row.item_id]]
        if queued := [each for each in namesakes if each.id in compared]:
            exact, namesakes = (exact if exact in queued else None), queued
        matches.append(_match(exact, namesakes, output))
    return matches


def _match(
    exact: StoredId | None, namesakes: list[StoredId], output: str | None
) -> str | Unmatched:
    if exact and output in (None, exact.output_hash):
        return exact.id
    if not exact and not namesakes:
        return Unmatched.NOT_STORED
    fitting = [each for each in namesakes if output in (None, each.output_hash)]
    if len(fitting) == 1:
        return fitting[0].id
    return Unmatched.AMBIGUOUS if fitting else Unmatched.OTHER_OUTPUT


class Asked(NamedTuple):
    question: Question
    scope: Scope


def scope_spelled(text: str, *, where: str) -> Scope | None:
    scope = answer_key(text).replace("-", "_")
    if scope and scope not in get_args(Scope):
        raise BadInput(f"{where}: the scope is either conversation or last_reply.")
    return cast(Scope, scope) or None


class QuestionFinder:
    """Looks for a row's question in the row, the options, the queues and then the rubrics."""

    def __init__(
        self,
        context: Context,
        tx: Transaction,
        conversation_ids: set[str],
        keys: set[str],
        *,
        queue: str | None,
        rubric: str | None,
    ) -> None:
        if queue and rubric:
            raise BadInput(
                "A queue has its own rubric.", hint="Give --queue or --rubric, not both."
            )
        self._context, self._tx, self._keys = context, tx, keys
        self._queue = get_queue(tx, queue) if queue else None
        self._rubric = load_rubric(context, rubric) if rubric else None
        self._queues = {each.id: each for each in all_queues(tx)}
        self._holding: dict[str, list[int]] = defaultdict(list)
        for each in self._queues.values():
            for item in items_of(tx, each):
                if item.conversation_id in conversation_ids:
                    self._holding[item.conversation_id].append(each.id)
        self._touched = sorted({number for held in self._holding.values() for number in held})
        self._found: dict[object, Asked | None] = {}

    def asked(self, row: AnswerRow, conversation_id: str, scope: Scope | None) -> Asked | None:
        """Find the question and scope that a row answers. None if no rubric has the question."""
        holding = self._holding.get(conversation_id, [])
        alike = (row.question, row.question_digest, scope, *holding)
        if alike not in self._found:
            self._found[alike] = self._find(row, scope, holding)
        return self._found[alike]

    def _find(self, row: AnswerRow, scope: Scope | None, holding: list[int]) -> Asked | None:
        if self._queue and not row.question_digest:
            question = self._queue.rubric.rubric.question(row.question)
            return Asked(question, scope or self._queue.scope) if question else None
        named = None
        if row.question_digest or self._rubric:
            if (named := self._named_wording(row)) is None:
                return None
            if scope := scope or (self._queue.scope if self._queue else None):
                return Asked(named, scope)
        # A conversation in no queue goes with the rest of its file, so one file has one meaning.
        for numbers in (holding, self._touched):
            if asked := self._asked_in([self._queues[n] for n in numbers], row, named, scope):
                return asked
        question = named or self._in_rubric_files(row.question)
        return Asked(question, scope or "conversation") if question else None

    def _named_wording(self, row: AnswerRow) -> Question | None:
        if self._rubric and not row.question_digest:
            return self._rubric.question(row.question)
        for rubric in self._every_rubric():
            question = rubric.question(row.question)
            if question and question.digest() == row.question_digest:
                return question
        return None

    def _every_rubric(self) -> Iterable[Rubric]:
        yield from (queue.rubric.rubric for queue in reversed(self._queues.values()))
        yield from self._rubric_files

    def _asked_in(
        self, queues: Sequence[Queue], row: AnswerRow, named: Question | None, scope: Scope | None
    ) -> Asked | None:
        asking = [
            (queue, Asked(named or question, scope or queue.scope))
            for queue in queues
            if (question := queue.rubric.rubric.question(row.question))
            and (named is None or self._same_wording(named, question))
        ]
        # A sampled queue's wording is preferred, since nobody chose that of flags or practice.
        asking = [each for each in asking if each[0].kind == "sample"] or asking
        if not asking:
            return None
        newest = asking[-1][1]
        for queue, other in asking:
            if other.scope != newest.scope or not self._same_wording(newest.question, other[0]):
                raise BadInput(
                    f"The queues '{queue.name}' and '{asking[-1][0].name}' ask "
                    f"'{newest.question.key}' in different words or of different scopes. "
                    "Say which of them the judge answered.",
                    hint="Use --queue NAME.",
                )
        return newest

    def _in_rubric_files(self, key: str) -> Question | None:
        """Take the question from the rubric that has the most of the table's other questions."""
        fit = {
            rubric.name: (sum(rubric.question(each) is not None for each in self._keys), question)
            for rubric in self._rubric_files
            if (question := rubric.question(key))
        }
        best = max((shared for shared, _ in fit.values()), default=0)
        asking = {name: question for name, (shared, question) in fit.items() if shared == best}
        if DEFAULT_RUBRIC in asking:
            return asking[DEFAULT_RUBRIC]  # As a queue would, where none is named.
        first = next(iter(asking.values()), None)
        if first and not all(self._same_wording(first, other) for other in asking.values()):
            raise BadInput(
                f"The rubrics {', '.join(asking)} ask '{first.key}' in different words. "
                "Say which of them the judge answered.",
                hint="Use --rubric NAME.",
            )
        return first

    def _same_wording(self, one: Question, other: Question) -> bool:
        return one == other or other.digest() in comparable_digests(self._tx, one.digest())

    @cached_property
    def _rubric_files(self) -> list[Rubric]:
        return [load_rubric(self._context, name) for name in rubric_names(self._context)]
