"""Putting two runs' outputs for the same cases side by side, as a review queue."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from curation.errors import BadInput
from curation.gate.redacted_outputs import with_reply
from curation.logs.normalize.comparisons import compared
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.metadata import known
from curation.model.comparison import SIDES, SYSTEM_FIELDS
from curation.model.conversation import Origin, RawConversation, Side, Transcript
from curation.model.plurals import counted
from curation.model.progress import ReportProgress, unreported
from curation.model.queue import EVERYTHING, QueuePlan, Sample, SampledItem
from curation.model.rubric import COMPARISON_RUBRIC
from curation.model.run_report import CaseResult, RunReport
from curation.sampling.catalog.identity import identify, lot_of
from curation.store.db.schema import Transaction
from curation.store.gate_runs import get_report, link_failures
from curation.store.queues.records import add_items, add_sample
from curation.workspace.conversations.ingest import IncomingRecord, IngestedRecord, Ingestion
from curation.workspace.core.context import Context, needs
from curation.workspace.gate_runs.failure_queue import inputs_of, unquoted
from curation.workspace.queues.item_kinds import wrong_kind
from curation.workspace.queues.new_queue import plan_queue, store_queue

_NOT_IN_BOTH, _NO_OUTPUT = "that only one run has", "without an output in both runs"
_OTHER_INPUT, _ERASED = "whose input differs between the runs", "whose text was erased or marked"


class QueuedComparison(NamedTuple):
    """`left_out` counts the cases that made no item, by cause."""

    items: int
    left_out: dict[str, int]

    def sentence(self, queue: str) -> str:
        causes = ", ".join(f"{counted(n, 'case')} {why}" for why, n in self.left_out.items())
        made = f"Made the queue {queue}, with {counted(self.items, 'comparison')}."
        return made + f" Left out: {causes}." * bool(causes)


class _Run(NamedTuple):
    number: int
    report: RunReport
    outputs: dict[str, CaseResult]
    inputs: dict[str, Transcript]


def comparison_queue_name(number: int, against: int) -> str:
    return f"run-{number}-against-{against}"


def with_outputs(report: RunReport) -> dict[str, CaseResult]:
    """The cases that quote an output. One whose every attempt errored quotes only the error."""
    return {x.id: x for x in report.cases if x.quote and x.errors < max(x.attempts, 1)}


@needs("curator")
def queue_comparison(
    context: Context,
    number: int,
    against: int,
    plan: QueuePlan,
    progress: ReportProgress = unreported,
) -> QueuedComparison:
    """Make a queue with a comparison for each case of both runs. Run `number` is the side a."""
    if number == against:
        raise BadInput("Choose two different runs to compare.")
    asked = {} if "rubric" in plan.model_fields_set else {"rubric": COMPARISON_RUBRIC}
    new = plan_queue(context, plan.model_copy(update=asked))
    if not new.rubric.compares:
        raise wrong_kind(new.rubric)
    with context.database.reading() as tx:
        runs: dict[Side, _Run] = {"a": _run(context, tx, number), "b": _run(context, tx, against)}
    cases, left_out = _paired(*runs.values())
    stored: list[tuple[IngestedRecord, CaseResult]] = []
    ingestion = Ingestion(context, "", lambda each, how: stored.append((how, cases[each.key])))
    records = _incoming_records(context, runs, cases)
    ingestion.take(records, lambda done: progress("Redacting", done, len(cases)), sys.maxsize)
    with context.database.writing() as tx:
        if any(get_report(tx, run.number) != run.report for run in runs.values()):
            raise BadInput("Part of these runs was erased just now. Try again.")
        ingestion.flush(tx)
        left_out[_ERASED] += len(cases) - len(stored)
        if not stored:
            causes = ", or ".join(f"one {why}" for why in +left_out)
            raise BadInput(
                f"Runs {number} and {against} cannot be compared. Each case is {causes}."
            )
        link_failures(tx, number, {how.id: case for how, case in stored if how.how == "added"})
        queue, size = store_queue(context, tx, new), len(stored)
        sample = _sample(size, f"of the cases that runs {number} and {against} both answered")
        add_sample(tx, queue, sample, by=queue.created_by, at=context.now())
        # Shuffled, so that a queue which is only partly reviewed is still a fair sample of them.
        ids = sorted((how.id for how, _ in stored), key=lot_of)
        add_items(tx, queue, [SampledItem(conversation_id=each, probability=1) for each in ids])
    return QueuedComparison(size, dict(+left_out))


def _sample(size: int, origin: str) -> Sample:
    return Sample(
        strategy="runs",
        representative=True,
        seed=0,
        population=size,
        frame="files",
        strata={EVERYTHING: size},
        settings={"origin": origin},
    )


def _run(context: Context, tx: Transaction, number: int) -> _Run:
    report = get_report(tx, number)
    if not report.quoted:
        raise unquoted(number)
    outputs = with_outputs(report)
    return _Run(number, report, outputs, inputs_of(context, tx, report, set(outputs)))


def _paired(a: _Run, b: _Run) -> tuple[list[CaseResult], Counter[str]]:
    if (a.report.set, bool(a.report.queue)) != (b.report.set, bool(b.report.queue)):
        raise BadInput(f"Runs {a.number} and {b.number} are not runs of the same cases.")
    ids = [{each.id for each in run.report.cases} for run in (a, b)]
    cases, left_out = [], Counter({_NOT_IN_BOTH: len(ids[0] ^ ids[1])})
    for name in sorted(ids[0] & ids[1]):
        if name not in a.outputs or name not in b.outputs:
            left_out[_NO_OUTPUT] += 1
        elif name not in a.inputs or name not in b.inputs:
            left_out[_ERASED] += 1
        elif a.inputs[name] != b.inputs[name]:
            left_out[_OTHER_INPUT] += 1
        else:
            cases.append(a.outputs[name])
    return cases, left_out


def _incoming_records(
    context: Context, runs: dict[Side, _Run], cases: list[CaseResult]
) -> Iterator[IncomingRecord]:
    names = {SYSTEM_FIELDS[side]: _name(runs[side]) for side in SIDES}
    for place, case in enumerate(cases):
        sides = {side: _draft(run, case.id) for side, run in runs.items()}
        both = compared(sides, {key for each in sides.values() for key in each.metadata})
        raw = RawConversation(
            id=f"runs-{runs['a'].number}-{runs['b'].number}-{case.id}",
            messages=both.messages,
            documents=both.documents,
            tools=both.tools,
            metadata=both.metadata | names,
            origin=Origin(file="The runs", line=place + 1),
        )
        yield IncomingRecord(
            raw, identify(context.key, "", raw), key=place, copy_of=case.conversation
        )


def _draft(run: _Run, case_id: str) -> ConversationDraft:
    case = run.outputs[case_id]
    assert case.quote is not None
    parts: dict[str, Any] = with_reply(run.inputs[case_id], case.quote).transcript_json()
    facts = known(tokens=case.tokens, cost_usd=case.cost_usd)
    return ConversationDraft(
        **parts, metadata={"gate_run": run.number, "gate_result": case.status} | facts
    )


def _name(run: _Run) -> str:
    tags = ", ".join(f"{name}={value}" for name, value in run.report.run_tags.items())
    return f"run {run.number}" + f" ({tags})" * bool(tags)
