"""Answers that are no option, and the row of an answers table."""

import re
import unicodedata

from curation.model.record import Record

NOT_APPLICABLE = "not_applicable"
CANNOT_TELL = "cannot_tell"
SKIPPED = "skipped"
ERROR = "error"
RESERVED_ANSWERS = frozenset({NOT_APPLICABLE, CANNOT_TELL, SKIPPED, ERROR})


def answer_key(answer: str) -> str:
    """What two spellings of one answer share: `Cannot tell` is `cannot_tell`, and `4.0` is `4`."""
    typed = unicodedata.normalize("NFKC", answer).casefold().strip()
    key = "_".join(re.sub(r"(?<=\w)\.$", "", typed).split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", key)


class AnswerRow(Record):
    """One rater's answer to one question about one item, for labels and verdicts alike."""

    item_id: str
    rater: str
    question: str
    answer: str
    note: str = ""
    categories: tuple[str, ...] = ()
    blind: bool = True
    question_digest: str = ""
    scope: str = ""
    reason: str = ""
    # The reply that a verdict is about, unredacted. It is matched by keyed digest, never stored.
    output: str | None = None
    line: int = 0
