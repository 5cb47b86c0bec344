"""Running the judges that a release pins. They are shown redacted text only."""

import threading
from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from curation.checks.attempt import CannotCheck, Found
from curation.checks.kinds.judge import JudgeCheck
from curation.errors import GoldsiftError
from curation.gate.redacted_outputs import LazyRedactor, redacted_exchange
from curation.golden.case import Case
from curation.golden.releases.loader import Release
from curation.model.judge import score_in
from curation.model.output import Output
from curation.model.rubric_answers import NOT_APPLICABLE

if TYPE_CHECKING:
    from curation.judging.definition import PreparedJudge
    from curation.judging.judge import Client


class Judges:
    """The judges of a run, opened on first use. `models` records which models answered."""

    def __init__(
        self, release: Release, redactor: LazyRedactor, allowed_modules: Collection[str] = ()
    ) -> None:
        self._release, self._redactor, self._allowed = release, redactor, allowed_modules
        self._opening = threading.Lock()
        self._open: dict[tuple[str, str], tuple[PreparedJudge, Client] | str] = {}
        self.models: dict[str, set[str]] = defaultdict(set)

    def __call__(self, check: JudgeCheck, case: Case, output: Output) -> Found:
        from curation.judging.judge import judge_transcript

        judge, client = self._opened(check)
        transcript = redacted_exchange(self._redactor(), case, output)
        judgement = judge_transcript(judge, client, transcript)
        if judgement.model:
            self.models[check.judge].add(judgement.model)
        decides = self._release.trusts(check.judge, check.version)
        outcome = judge.scoring.outcome(judgement.answer)
        if outcome not in ("pass", "fail") and judgement.answer != NOT_APPLICABLE:
            cause = judgement.cause.rstrip(".") or "it answered neither pass nor fail"
            raise CannotCheck(f"the judge {check.judge} gave no verdict: {cause}")
        if decides and judge.answered_by not in (None, judgement.model):
            raise CannotCheck(
                f"the judge {check.judge} earned its trust as {judge.answered_by}, "
                f"and {judgement.model or 'a model without a name'} answered"
            )
        if judgement.answer == NOT_APPLICABLE:
            # A check that all cases share may not apply to this one, but the case's own does.
            if decides and check in case.checks:
                raise CannotCheck(f"the judge {check.judge} answered {NOT_APPLICABLE}")
            return Found(True, NOT_APPLICABLE)
        got = f"the judge answered {judgement.answer}"
        return Found(outcome == "pass", got, _score(judge, judgement.answer))

    def close(self) -> None:
        for opened in self._open.values():
            if not isinstance(opened, str):
                opened[1].close()

    def _opened(self, check: JudgeCheck) -> "tuple[PreparedJudge, Client]":
        key = (check.judge, check.version)
        with self._opening:
            if key not in self._open:
                self._open[key] = self._tried(*key)
        if isinstance(opened := self._open[key], str):
            raise CannotCheck(f"the judge {check.judge} cannot be run: {opened}")
        return opened

    def _tried(self, name: str, version: str) -> "tuple[PreparedJudge, Client] | str":
        from curation.judging.definition import PreparedJudge
        from curation.judging.judge import open_client

        pinned = self._release.judge(name, version)
        if pinned is None or pinned.definition is None:
            return "an example in it was erased, so release the set again"
        try:
            judge = PreparedJudge.checked(pinned.definition, where="Its definition")
            if pinned.trusted and judge.definition.lacks_code:
                return (
                    "the release does not record the code that earned its trust, so run the judge "
                    "again, propose its checks again and release the set"
                )
            return judge, open_client(judge.definition, allowed_modules=self._allowed)
        except GoldsiftError as error:
            return error.with_hint.rstrip(".")


def _score(judge: "PreparedJudge", answer: str) -> float | None:
    """The judge's score from 0 to 1: a function's own, or the answer's rank on its scale."""
    question = judge.question
    gives_scores = judge.definition.function and judge.threshold is not None
    if gives_scores and (score := score_in(answer)) is not None:
        return score if 0 <= score <= 1 else None
    rank = question.rank(answer)
    return None if rank is None else rank / (len(question.options) - 1)
