"""Turns the labels and scores in another tool's export into rows of answers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from curation.logs.answer_tables.columns import is_free_text, listed
from curation.model.conversation import LoggedScore
from curation.model.grouping import grouped
from curation.model.plurals import counted
from curation.model.rubric_answers import AnswerRow


class Logged(NamedTuple):
    item_id: str
    line: int
    score: LoggedScore


def logged_rows(
    found: Sequence[Logged], *, blind: bool | None = None
) -> tuple[list[AnswerRow], list[str]]:
    """Return the rows, and notes on what was left out or is not blind. `blind` overrules that."""
    causes = Counter(each.score.left_out for each in found if each.score.left_out)
    notes = [f"Left out {count:,} of the answers: {cause}." for cause, count in causes.items()]
    usable = [each for each in found if not each.score.left_out]
    answers = grouped((x.score.question, x.score.answer) for x in usable if x.score.by_person)
    if texts := [name for name, given in answers.items() if is_free_text(set(given))]:
        notes.append(f"Left out the answers to {listed(texts)}, which are free text.")
        usable = [each for each in usable if each.score.question not in texts]
    rows = [_row(each, blind) for each in usable]
    return rows, [*notes, *(_on_blindness(usable) if blind is None else ())]


def _row(logged: Logged, blind: bool | None) -> AnswerRow:
    score = logged.score
    return AnswerRow(
        item_id=logged.item_id,
        rater=score.rater,
        question=score.question,
        answer=score.answer,
        note=score.reason if score.by_person else "",
        reason="" if score.by_person else score.reason,
        blind=not score.by_person or (score.blind if blind is None else blind),
        line=logged.line,
    )


def _on_blindness(found: Iterable[Logged]) -> Iterator[str]:
    labels = {(x.item_id, x.score.rater): x.score for x in found if x.score.by_person}
    for (blind, why), count in Counter((x.blind, x.blindness) for x in labels.values()).items():
        if not blind:
            yield f"Inter-rater agreement leaves out {counted(count, 'label')} as not blind: {why}."
        elif why:
            yield f"Took {counted(count, 'label')} for blind, though {why}."
