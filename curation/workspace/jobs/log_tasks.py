"""The jobs that read logs: an import, a new queue and a top-up.

A file's name may be a customer's, so what these jobs store numbers the files instead.
"""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Self

from curation.errors import GoldsiftError, Unavailable
from curation.logs.files.locations import InputFile
from curation.logs.options import ReadOptions
from curation.model.conversation import Rejection
from curation.model.job import JobEnd
from curation.model.left_out import LeftOutText
from curation.model.people import name_key
from curation.model.plurals import counted
from curation.model.queue import QueuePlan
from curation.model.record import Record
from curation.model.sampling import SamplePlan, SampleResult, Size
from curation.sampling.catalog.scan import Logs
from curation.sampling.strategies.plans import check_sample_plan
from curation.store.db.schema import Transaction
from curation.store.queues.records import first_name
from curation.workspace.conversations.imports import import_logs
from curation.workspace.core.context import Context
from curation.workspace.jobs.runner import JobRun
from curation.workspace.jobs.task import Task
from curation.workspace.queues.creation import create_queue, recipe_of, top_up_queue
from curation.workspace.queues.new_queue import check_plan


class Reading(Record):
    """How to read an upload. `against` numbers the files of a comparison's second log."""

    format: str | None = None
    mapping: Mapping[str, str] = {}
    date_order: str | None = None
    encoding: str | None = None
    decimal_mark: str | None = None
    source: str = ""
    against: tuple[int, ...] = ()

    @classmethod
    def of(cls, logs: Logs) -> Self:
        files = _by_content([*logs.files, *logs.against]) if logs.against else []
        against = tuple(place for place, file in enumerate(files) if file in logs.against)
        return cls(**asdict(logs.options), source=logs.source, against=against)


def _by_content(files: Sequence[InputFile]) -> list[InputFile]:
    """Order an upload as it will be again when a job is resumed, in whatever order it is chosen."""
    return sorted(files, key=lambda file: file.data or b"")


class _LogTask(Task):
    """With a `reading`, the task reads its upload and nothing else. Without, it takes no files."""

    reading: Reading | None = None

    def needs_upload(self) -> bool:
        return self.reading is not None

    def typed_names(self) -> list[str]:
        return (
            [name for pair in self.reading.mapping.items() for name in pair] if self.reading else []
        )

    def _logs(self, job: JobRun) -> Logs | None:
        return _logs_read_by(self.reading, job) if self.reading else None


class ImportTask(_LogTask):
    kind = "import"
    reading: Reading

    def title(self) -> str:
        return "Store all uploaded conversations"

    def kept(self) -> str:
        return "The conversations that were stored so far stay."

    def claim(self, tx: Transaction) -> None:
        """Imports may run side by side, since each write leaves out what is stored already."""

    def run(self, context: Context, job: JobRun) -> JobEnd:
        with _Reporter(context, job, "").failures_redacted() as reporter:
            counts = import_logs(
                context,
                _logs_read_by(self.reading, job),
                on_stored=lambda _, name: reporter.note_stored(name),
                on_rejection=reporter.count_rejection,
                progress=reporter.report,
            )
        stored = f"Stored {counted(counts.added, 'conversation')}."
        repaired = f" Put allowed words back into {counts.repaired:,}." * bool(counts.repaired)
        message = f"{stored} Already there: {counts.duplicate:,}.{repaired}"
        return JobEnd(message=message, left_out=reporter.lines_of(counts.left_out))


class _SampleTask(_LogTask):
    def claim(self, tx: Transaction) -> str:
        return f"queue {name_key(first_name(tx, self.about()['queue']))}"

    def run(self, context: Context, job: JobRun) -> JobEnd:
        def end_job(tx: Transaction, result: SampleResult) -> None:
            job.end_within(tx, end_of(result))

        def end_of(result: SampleResult) -> JobEnd:
            return JobEnd(
                message=self._outcome(result), left_out=reporter.lines_of(result.left_out)
            )

        with _Reporter(context, job, self.kept()).failures_redacted() as reporter:
            result = self._sample(
                context,
                self._logs(job),
                on_stored=reporter.note_stored,
                on_rejection=reporter.count_rejection,
                on_written=end_job,
                progress=reporter.report,
            )
        return end_of(result)

    def _sample(self, context: Context, logs: Logs | None, **hooks: Any) -> SampleResult:
        raise NotImplementedError

    def _outcome(self, result: SampleResult) -> str:
        raise NotImplementedError


class NewQueueTask(_SampleTask):
    kind = "queue"
    queue: QueuePlan
    plan: SamplePlan

    def title(self) -> str:
        return f"Make the queue '{self.queue.name}'"

    def kept(self) -> str:
        return "No queue was made."

    def about(self) -> dict[str, str]:
        named = {"queue": self.queue.name, "pool": self.plan.pool, "judge": self.plan.judge}
        return {what: name for what, name in named.items() if name}

    def typed_names(self) -> list[str]:
        filters = self.plan.filters
        fields = [*self.plan.by, filters.consent, *(each.field for each in filters.where)]
        return [*super().typed_names(), *filter(None, fields), *self.queue.shown_fields]

    def conversation(self) -> str | None:
        return self.plan.like

    def prepared(self, context: Context) -> Self:
        check_sample_plan(self.plan, from_files=self.needs_upload())
        check_plan(context, self.queue)
        if self.plan.seed is not None:
            return self
        # A resumed run then takes the same sample, of which a part may be stored already.
        plan = self.plan.model_copy(update={"seed": secrets.randbelow(1_000_000)})
        return self.model_copy(update={"plan": plan})

    def _sample(self, context: Context, logs: Logs | None, **hooks: Any) -> SampleResult:
        return create_queue(context, self.queue, self.plan, logs, **hooks)

    def _outcome(self, result: SampleResult) -> str:
        items = f"{counted(result.added, 'item')}, sampled from {result.population:,}"
        return f"Made '{result.queue}' with {items}. {result.other_kind_left_out}".strip()


class TopUpTask(_SampleTask):
    kind = "top_up"
    queue: str
    size: Size | None = None

    def title(self) -> str:
        return f"Top up the queue '{self.queue}'"

    def kept(self) -> str:
        return "No item was added to the queue."

    def about(self) -> dict[str, str]:
        return {"queue": self.queue}

    def prepared(self, context: Context) -> Self:
        recipe_of(context, self.queue)
        return self

    def _sample(self, context: Context, logs: Logs | None, **hooks: Any) -> SampleResult:
        return top_up_queue(context, self.queue, logs, size=self.size, **hooks)

    def _outcome(self, result: SampleResult) -> str:
        added = f"Added {counted(result.added, 'item')} to '{result.queue}'."
        added = added if result.added else "Nothing is new to this queue."
        return f"{added} {result.other_kind_left_out}".strip()


def _logs_read_by(reading: Reading, job: JobRun) -> Logs:
    options = ReadOptions(**reading.model_dump(exclude={"source", "against"}))
    against = [_by_content(job.files)[place] for place in reading.against]
    return Logs([x for x in job.files if x not in against], options, reading.source, against)


class _Reporter:
    """Passes a use case's reports on to its job, without the names of the files."""

    def __init__(self, context: Context, job: JobRun, always_kept: str) -> None:
        self._context, self._job, self._always_kept = context, job, always_kept
        self._stored: set[str] = set()
        names = sorted({file.name for file in job.files})
        self._numbers = {name: number for number, name in enumerate(names, 1)}
        longest_first = sorted(names, key=len, reverse=True)
        self._names = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
        job.kept = always_kept or "Nothing was stored."

    def note_stored(self, conversation_id: str) -> None:
        self._stored.add(conversation_id)

    def report(self, stage: str, done: int, total: int | None) -> None:
        # Progress is reported between writes, so all that was noted is committed by now.
        if count := len(self._stored):
            stored = f"Of the upload, the workspace keeps {counted(count, 'conversation')}."
            self._job.kept = f"{self._always_kept} {stored}".strip()
        self._job.report(stage, done, total)

    def count_rejection(self, rejection: Rejection) -> None:
        named = self._names.match(rejection.origin.file) if len(self._numbers) > 1 else None
        place = f"File {self._numbers[named[0]]}, line" if named else "Line"
        self._job.count_error(f"{place} {rejection.origin.line}: {rejection.cause}")

    def lines_of(self, left_out: LeftOutText) -> tuple[str, ...]:
        """Describe what was left out. A worksheet's name may be a customer's too."""
        sheets = (
            f"File {self._numbers[each.file]}, worksheet {each.number}: {each.cause}"
            for each in left_out.sheets
        )
        return (*sheets, *left_out.field_lines())

    @contextmanager
    def failures_redacted(self) -> Iterator[Self]:
        """Redact an error's message, which may name a file, a part of one or a typed field."""
        try:
            yield self
        except GoldsiftError as error:
            message = str(error)
            if self._numbers:
                message = self._names.sub(lambda name: f"File {self._numbers[name[0]]}", message)
            if not isinstance(error, Unavailable):
                [message] = self._context.redactor.redact_texts([message])
            raise GoldsiftError(message) from None
