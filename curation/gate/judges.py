"""Running the judges and the grader that a release pins. They are shown redacted text only."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from curation.checks.attempt import CannotCheck, Found
from curation.checks.kinds.criterion import ANSWERED_NO, Criterion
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
    from curation.judging.judge import Client, Judgement

    Opened = tuple[PreparedJudge, Client]


def grader_name(judge: str) -> str:
    """What a report calls a judge that grades criteria. No judge's own name has a space."""
    return f"{judge} as grader"


class Judges:
    """The judges of a run, opened on first use. `models` records which models answered."""

    def __init__(
        self, release: Release, redactor: LazyRedactor, allowed_modules: Collection[str] = ()
    ) -> None:
        self._release, self._redactor, self._allowed = release, redactor, allowed_modules
        self._opening = threading.Lock()
        self._open: dict[tuple[str, str], Opened | str] = {}
        self.models: dict[str, set[str]] = defaultdict(set)

    def __call__(self, check: JudgeCheck, case: Case, output: Output) -> Found:
        from curation.judging.judge import judge_transcript

        judge, client = self._opened(check.judge, check.version, self._tried)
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

    def grade(self, check: Criterion, case: Case, output: Output) -> Found:
        from curation.gate.grader_questions import GraderQuestion
        from curation.judging.judge import ask

        if (pinned := self._release.manifest.grader) is None:
            raise CannotCheck("the set pins no grader")
        name = grader_name(pinned.name)
        grader, client = self._opened(name, pinned.version, self._tried_grader)
        request = GraderQuestion(check.value, case, output).request(grader, self._redactor())
        judgement = ask(client, request)
        if judgement.model:
            self.models[name].add(judgement.model)
        found, proof = grader_verdict(judgement), self._release.proof(case, check)
        if proof.model not in (None, judgement.model):
            raise CannotCheck(
                f"the criterion was proven with {proof.model}, "
                f"and {judgement.model or 'a model without a name'} answered"
            )
        return found

    def close(self) -> None:
        for opened in self._open.values():
            if not isinstance(opened, str):
                opened[1].close()

    def _opened(
        self, name: str, version: str, tried: "Callable[[str, str], Opened | str]"
    ) -> "Opened":
        with self._opening:
            if (name, version) not in self._open:
                self._open[name, version] = tried(name, version)
        if isinstance(opened := self._open[name, version], str):
            raise CannotCheck(f"the judge {name} cannot be run: {opened}")
        return opened

    def _tried_grader(self, name: str, version: str) -> "Opened | str":
        from curation.judging.criteria import as_grader
        from curation.judging.definition import JudgeDefinition
        from curation.judging.judge import open_client

        written = self._release.manifest.grader and self._release.manifest.grader.definition
        try:
            definition = JudgeDefinition.checked(written, where="Its definition")
            return as_grader(name, version, definition), open_client(definition)
        except GoldsiftError as error:
            return error.with_hint.rstrip(".")

    def _tried(self, name: str, version: str) -> "Opened | str":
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


def grader_verdict(judgement: "Judgement") -> Found:
    """A grader's answer as a check's result. A fail carries the reason, which needs redacting."""
    if judgement.answer == "yes":
        return Found(True, "the grader answered yes")
    if judgement.answer == "no":
        return Found(False, ": ".join(filter(None, [ANSWERED_NO, judgement.reason])))
    cause = judgement.cause.rstrip(".") or f"it answered {judgement.answer}"
    raise CannotCheck(f"the grader gave no verdict: {cause}")


def _score(judge: "PreparedJudge", answer: str) -> float | None:
    """The judge's score from 0 to 1: a function's own, or the answer's rank on its scale."""
    question = judge.question
    gives_scores = judge.definition.function and judge.threshold is not None
    if gives_scores and (score := score_in(answer)) is not None:
        return score if 0 <= score <= 1 else None
    rank = question.rank(answer)
    return None if rank is None else rank / (len(question.options) - 1)
