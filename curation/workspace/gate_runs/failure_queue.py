"""Sending a run's failures back to people, as a review queue."""

import sys
from collections.abc import Iterator, Sequence

from curation.errors import BadInput
from curation.gate.redacted_outputs import input_transcript, with_reply
from curation.model.conversation import Transcript
from curation.model.progress import ReportProgress, unreported
from curation.model.queue import QueuePlan, Sample, SampledItem
from curation.model.run_report import CaseResult, RunReport
from curation.sampling.catalog.identity import identify
from curation.store.conversations.records import get_conversations
from curation.store.db.schema import Transaction
from curation.store.gate_runs import get_report, link_failures
from curation.store.golden.proposals import get_set
from curation.store.golden.releases import released_revision_ids
from curation.store.queues.records import add_items, add_sample
from curation.workspace.conversations.ingest import IncomingRecord, IngestedRecord, Ingestion
from curation.workspace.core.context import Context, needs
from curation.workspace.gate_runs.history import release_of
from curation.workspace.gate_runs.replays import before_last_reply
from curation.workspace.golden.held_cases import held_among
from curation.workspace.queues.new_queue import plan_queue, store_queue


def failures_queue_name(number: int) -> str:
    return f"run-{number}-failures"


def reviewable(report: RunReport) -> list[CaseResult]:
    """The quoted failures, including those of advisory judges, whose verdicts people can check."""
    return [each for each in report.cases if each.failures and each.quote]


@needs("curator")
def queue_failures(
    context: Context, number: int, plan: QueuePlan, progress: ReportProgress = unreported
) -> int:
    """Make a review queue with a conversation for each failure. Returns the number of items."""
    new = plan_queue(context, plan.model_copy(update={"scope": "last_reply"}))
    if new.rubric.compares:
        raise BadInput(
            f"The rubric '{new.rubric.name}' asks which of two replies is better. Name a second "
            "run to compare this one with, or choose another rubric.",
            hint="Use --against RUN.",
        )
    with context.database.reading() as tx:
        report = get_report(tx, number)
        failures = _failures(report, number)
        inputs = inputs_of(context, tx, report, {each.id for each in failures})
        records = list(_incoming_records(context, number, failures, inputs))
    stored: list[tuple[IngestedRecord, CaseResult]] = []
    ingestion = Ingestion(context, "", lambda each, how: stored.append((how, failures[each.key])))
    ingestion.take(records, lambda done: progress("Redacting", done, len(records)), sys.maxsize)
    with context.database.writing() as tx:
        if reviewable(get_report(tx, number)) != failures:
            raise BadInput("Part of this run was erased just now. Try again.")
        ingestion.flush(tx)
        if not stored:
            raise BadInput(
                f"The failures of run {number} were erased, or quote marked text that waits on "
                "the Privacy screen, so none can be reviewed."
            )
        link_failures(tx, number, {how.id: case for how, case in stored if how.how == "added"})
        queue, size = store_queue(context, tx, new), len(stored)
        sample = Sample(strategy="run", representative=False, seed=0, population=size)
        add_sample(tx, queue, sample, by=queue.created_by, at=context.now())
        reason = f"It failed in run {number}."
        add_items(tx, queue, [SampledItem(conversation_id=s.id, reason=reason) for s, _ in stored])
    return size


def _failures(report: RunReport, number: int) -> list[CaseResult]:
    if failures := reviewable(report):
        return failures
    if any(each.failures for each in report.cases):
        raise unquoted(number)
    raise BadInput(f"Run {number} has no failures to review.")


def unquoted(number: int) -> BadInput:
    return BadInput(
        f"Run {number} left its outputs out, so there is nothing for a reviewer to read. "
        "Add the report of a run that quotes them.",
        hint="Run the gate again with --quote.",
    )


def inputs_of(
    context: Context, tx: Transaction, report: RunReport, wanted: set[str]
) -> dict[str, Transcript]:
    """The inputs of these cases of a run, but for those that were erased or hold marked text."""
    if report.queue:
        return {key: before_last_reply(each) for key, each in get_conversations(tx, wanted).items()}
    golden_set = get_set(tx, report.set)
    released = released_revision_ids(tx, golden_set, report.version)
    wanted = wanted - {each.case_id for each in held_among(context.key, tx, golden_set, released)}
    cases = release_of(context, tx, report).cases
    return {case.id: input_transcript(case.input) for case in cases if case.id in wanted}


def _incoming_records(
    context: Context, number: int, failures: Sequence[CaseResult], inputs: dict[str, Transcript]
) -> Iterator[IncomingRecord]:
    for place, case in enumerate(failures):
        if case.quote and case.id in inputs:
            known = {"id": f"run-{number}-{case.id}", "metadata": {"gate_run": number}}
            raw = with_reply(inputs[case.id], case.quote).model_copy(update=known)
            yield IncomingRecord(
                raw, identify(context.key, "", raw), key=place, copy_of=case.conversation
            )
