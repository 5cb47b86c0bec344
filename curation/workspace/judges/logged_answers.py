"""The scores and labels that came with a log. They are imported only on request."""

from dataclasses import dataclass, field

from curation.model.conversation import RawConversation
from curation.model.rubric_answers import AnswerRow
from curation.store.queues.records import get_queue
from curation.workspace.core.context import Context, needs
from curation.workspace.judges.verdicts import import_verdict_rows
from curation.workspace.review.label_tables import import_label_rows


@dataclass(repr=False)
class LoggedAnswers:
    """Collects the answers in memory during an import. People's labels need a `queue`."""

    wants_verdicts: bool
    queue: str | None
    verdicts: list[AnswerRow] = field(default_factory=list)
    labels: list[AnswerRow] = field(default_factory=list)

    def collect(self, raw: RawConversation, conversation_id: str) -> None:
        for score in raw.scores:
            row = {"item_id": conversation_id, "line": raw.origin.line}
            row |= score.model_dump(include={"rater", "question", "answer"})
            if score.by_person and self.queue is not None:
                # Nothing says that whoever labelled it in another tool saw no other answer.
                self.labels.append(AnswerRow(**row, note=score.reason, blind=False))
            elif not score.by_person and self.wants_verdicts:
                self.verdicts.append(AnswerRow(**row, reason=score.reason))


@needs("curator")
def expect_answers(context: Context, *, verdicts: bool, queue: str | None) -> LoggedAnswers:
    """Start collecting. The queue is checked first, so that a misspelt one stores nothing."""
    if queue is not None:
        with context.database.reading() as tx:
            get_queue(tx, queue)
    return LoggedAnswers(verdicts, queue)


@needs("curator")
def import_answers(context: Context, answers: LoggedAnswers) -> tuple[dict[str, int], list[str]]:
    """Store the answers. Return how many were added, and warnings about what was left out."""
    added, warnings = {}, []
    if answers.wants_verdicts:
        result = import_verdict_rows(context, answers.verdicts, where="The logs")
        added["verdicts"], warnings = result.added, result.warnings()
    if answers.queue is not None and answers.labels:
        stored = import_label_rows(context, answers.queue, answers.labels, where="The logs")
        added["labels"] = stored.added
        if left_out := stored.rows_for_other_items + stored.rows_for_other_questions:
            warnings.append(f"Left out {left_out:,} answers for other items or questions.")
    elif answers.queue is not None:
        added["labels"] = 0
        warnings.append("These logs hold no labels by people.")
    return added, warnings
