"""Judges' versions, and how a judge's answer becomes a pass or a fail."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Final, Literal

from pydantic import AwareDatetime, JsonValue

from curation.model.question_kinds.number import Number
from curation.model.question_kinds.preference import Preference
from curation.model.question_kinds.text import WORDLESS, WRITTEN, Text
from curation.model.record import Record
from curation.model.rubric import Question
from curation.model.rubric_answers import ERROR, RESERVED_ANSWERS
from curation.model.votes import Judgement

# "undecided" is not applicable, cannot tell, skipped, or any answer where no option passes.
Outcome = Literal["pass", "fail", "error", "undecided"]

# The positions in which a judge is shown the two replies of a comparison.
FIRST: Final = "first"
SECOND: Final = "second"

USUAL_THRESHOLD = 0.5
_NEARLY_ALL = 0.9
_NUMBER = re.compile(r"[-+]?(\d{1,20}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,3})?", re.ASCII)


class JudgeVersion(Record):
    """One version of a judge. Verdicts name it by `digest`. An imported one has no definition."""

    judge: str
    version: int
    digest: str
    label: str = ""
    definition: dict[str, JsonValue] | None = None
    simulated: bool = False
    created_by: str
    created_at: AwareDatetime

    @property
    def imported(self) -> bool:
        return self.definition is None


class Scoring(Record):
    """How one judge's answers to one question are read.

    A `numeric` judge gives scores, which pass from `threshold` up. Until a curator has `chosen`
    one, scores from 0 to 1 pass from 0.5, and scores on any other range cannot be read.
    """

    question: Question
    numeric: bool = False
    threshold: float | None = None
    chosen: bool = False

    @property
    def lacks_threshold(self) -> bool:
        return self.numeric and self.threshold is None

    def outcome(self, answer: str) -> Outcome:
        score = score_in(answer)
        if self.numeric and score is not None and takes_scores(self.question):
            if self.threshold is None:
                return "error"
            return "pass" if score >= self.threshold else "fail"
        option = self.question.answer_spelled(answer)
        if option is None or option == "error":
            return "error"
        passes = self.question.passes(option)
        return "undecided" if passes is None else "pass" if passes else "fail"


def digest_to_show(verdicts: Sequence[Judgement]) -> str:
    """Choose the version to show by default, from one judge's verdicts, oldest first.

    It is the newest one with nearly as many answers as any other, which skips a failed run.
    """
    answered = Counter(each.judge_digest for each in verdicts if each.answer != ERROR)
    enough = _NEARLY_ALL * max(answered.values(), default=0)
    digests = (each.judge_digest for each in reversed(verdicts))
    return next(each for each in digests if answered[each] >= enough)


def score_in(answer: str) -> float | None:
    """Parse an answer as a score. Return None unless it is a finite number."""
    score = float(answer) if _NUMBER.fullmatch(answer) else math.nan
    return score if math.isfinite(score) else None


def takes_scores(question: Question) -> bool:
    """Whether a judge may give scores for it. To a number question, a number is the answer."""
    return question.kind not in (Number.name, Preference.name, Text.name)


def as_stored(question: Question, answer: str, reason: str) -> tuple[str, str]:
    """Move a written answer to the reason, which is redacted and can be erased."""
    if question.kind != Text.name or answer in (*WORDLESS, ERROR):
        return answer, reason
    return WRITTEN, reason if answer == WRITTEN else f"{answer}\n{reason}".strip()


def scoring_for(question: Question, given: Mapping[str, int], chosen: float | None) -> Scoring:
    """Decide how to read a judge's answers. `given` counts how often it gave each one."""
    if not takes_scores(question):
        return Scoring(question=question)
    if chosen is not None:
        return Scoring(question=question, numeric=True, threshold=chosen, chosen=True)
    if not _are_scores(question, given):
        return Scoring(question=question)
    scores = [score for answer in given if (score := score_in(answer)) is not None]
    in_unit_range = min(scores) >= 0 and max(scores) <= 1
    return Scoring(
        question=question, numeric=True, threshold=USUAL_THRESHOLD if in_unit_range else None
    )


def _are_scores(question: Question, given: Mapping[str, int]) -> bool:
    """Whether the answers are scores. A few stray numbers among options count as mistakes."""
    answered = {answer: n for answer, n in given.items() if answer not in RESERVED_ANSWERS}
    outside = {
        answer: score
        for answer in answered
        if (score := score_in(answer)) is not None and question.answer_spelled(answer) is None
    }
    share = sum(answered[answer] for answer in outside) / max(1, sum(answered.values()))
    fractions = sum(not score.is_integer() for score in outside.values())
    return share > 0.25 or (fractions > 2 and share > 0.05)
