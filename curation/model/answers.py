"""Answers that are no option, and the row of an answers table."""

import re
import unicodedata

from curation.model.record import Record

NOT_APPLICABLE = "not_applicable"
CANNOT_TELL = "cannot_tell"
SKIPPED = "skipped"
ERROR = "error"
RESERVED_ANSWERS = frozenset({NOT_APPLICABLE, CANNOT_TELL, SKIPPED, ERROR})

# Unlike the reserved answers themselves, any of these may be some question's option.
_EVERYDAY_SPELLINGS = {
    **dict.fromkeys(("na", "notapplicable", "doesnotapply"), NOT_APPLICABLE),
    **dict.fromkeys(("canttell", "cannottell"), CANNOT_TELL),
}


def answer_key(answer: str) -> str:
    """What two spellings of one answer share: `Cannot tell` is `cannot_tell`, and `4.0` is `4`."""
    typed = unicodedata.normalize("NFKC", answer).casefold().strip()
    key = "_".join(re.sub(r"(?<=\w)\.$", "", typed).split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", key)


def reserved_spelled(answer: str) -> str | None:
    """The reserved answer that is meant, unless it names an option: `N/A`, `Can't tell`."""
    key = answer_key(answer)
    if key in RESERVED_ANSWERS:
        return key
    return _EVERYDAY_SPELLINGS.get(re.sub(r"[-_/.#'’]", "", key))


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
