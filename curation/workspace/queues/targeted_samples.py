"""Targeted samples. Their items have no probability, and give no rate."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import JsonValue

from curation.errors import BadInput
from curation.model.counted_labels import current_labels
from curation.model.progress import ReportProgress
from curation.model.queue import Queue, Sample, SampledItem
from curation.model.sampling import ANY_QUESTION
from curation.sampling.catalog.database import CatalogRow
from curation.sampling.catalog.files import CatalogFiles
from curation.sampling.strategies.similarity import text_of
from curation.sampling.strategies.targeted import FailureModel, Pick, TargetedSearch
from curation.store.conversations.records import get_conversation, get_conversations
from curation.store.db.schema import Transaction
from curation.store.queues.records import counted_queues
from curation.store.review.labels import label_history
from curation.workspace.conversations.populations import Population, StoredPopulation, keys_of
from curation.workspace.core.context import Context
from curation.workspace.queues.sample_request import SampleRequest
from curation.workspace.queues.verdict_samples import judged_by
from curation.workspace.review.outcomes import resolutions_of


class TargetedSampler:
    def __init__(
        self,
        context: Context,
        request: SampleRequest,
        population: Population,
        files: CatalogFiles,
        progress: ReportProgress,
    ) -> None:
        self._context, self._request, self._population = context, request, population
        self._settings: dict[str, JsonValue] = {}
        catalog = population.catalog
        catalog.leave_out(keys_of(context, [*request.ids, *filter(None, [request.plan.like])]))
        self._searched = catalog.count()
        with context.database.reading() as tx:
            queued = [text_of(each) for each in get_conversations(tx, request.ids).values()]
        size = request.size.of(self._searched)
        self._picks = self._pick(
            TargetedSearch(catalog, population.read, size, request.seed, queued, progress)
        )
        if not self._picks and not request.samples:
            raise BadInput("There is no other conversation to choose from. Name more logs.")
        population.prepare([pick.row for pick in self._picks], files)

    def finish(self, tx: Transaction, queue: Queue) -> tuple[Sample, list[SampledItem]]:
        ids, queued = self._population.store(tx), set(self._request.ids)
        reasons = {ids[row.key]: reason for row, reason in self._picks if row.key in ids}
        items = [
            SampledItem(conversation_id=name, reason=reason)
            for name, reason in reasons.items()
            if name not in queued
        ]
        population = self._searched + len(queued)
        return self._request.next_sample(population, {}, None, **self._settings), items

    def _pick(self, search: TargetedSearch) -> list[Pick]:
        plan = self._request.plan
        if plan.like is not None:
            with self._context.database.reading() as tx:
                example = get_conversation(tx, plan.like)
            return search.like(example, self._context.redactor.embedder)
        if plan.strategy == "varied":
            return search.varied()
        if plan.judge and isinstance(self._population, StoredPopulation):
            return self._by_judge(search, self._population.ids)
        return self._by_model(search, plan.question) if plan.question else search.by_signals()

    def _by_judge(self, search: TargetedSearch, ids: list[str]) -> list[Pick]:
        with self._context.database.reading() as tx:
            judged = judged_by(tx, self._request.plan, self._request.rubric)
        self._settings = dict(judged.settings)

        def verdict(row: CatalogRow) -> tuple[float, str] | None:
            score = judged.score(name := ids[row.position])
            return None if score is None else (score, f"{judged.judge}: {judged.answers[name]}")

        return search.by_judge(verdict)

    def _by_model(self, search: TargetedSearch, question: str) -> list[Pick]:
        with self._context.database.reading() as tx:
            failed = _failures(tx, question)
            labelled = get_conversations(tx, failed)
        names = sorted(labelled)
        model = FailureModel([text_of(labelled[n]) for n in names], [failed[n] for n in names])
        self._settings = {"learnt_from": len(names)}
        search.catalog.leave_out(keys_of(self._context, names))
        return search.by_score(model, "failure score")


def _failures(tx: Transaction, question: str) -> dict[str, bool]:
    """Say whether each labelled conversation failed the question. Tied votes are left out."""
    margins: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for queue in counted_queues(tx):
        asked = {each.key: each for each in queue.questions}
        for conversation_id, key, answer in _answers(tx, queue):
            passes = asked[key].passes(answer)
            if passes is not None and question.casefold() in (ANY_QUESTION, key.casefold()):
                margins[conversation_id][key] += 1 if passes else -1
    return {name: worst < 0 for name, each in margins.items() if (worst := min(each.values()))}


def _answers(tx: Transaction, queue: Queue) -> Iterator[tuple[str, str, str]]:
    """Yield the team's resolved answer where there is one, and otherwise each reviewer's."""
    resolved = {(r.conversation_id, r.question): r.answer for r in resolutions_of(tx, queue)}
    yield from ((*asked, answer) for asked, answer in resolved.items())
    for label in current_labels(label_history(tx, queue)):
        for key, answer in label.answers.items():
            if (label.conversation_id, key) not in resolved:
                yield label.conversation_id, key, answer
