"""The judges that checks name: which version is meant, and whether it is trusted."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from curation.checks.base import Check
from curation.checks.kinds.judge import JudgeCheck
from curation.errors import BadInput, Conflict, GoldsiftError
from curation.golden.case import Case, Grader, SetRules
from curation.golden.releases.manifest import PinnedJudge
from curation.workspace.core.context import Context
from curation.workspace.golden.grader import prepared_grader

if TYPE_CHECKING:
    from curation.judging.definition import PreparedJudge


def with_pinned_judges(
    context: Context, holders: Mapping[str, Case | SetRules]
) -> dict[str, Case | SetRules]:
    """Give each judge check or grader without a version the current one. It must exist."""

    @cache
    def pin(name: str, version: str) -> dict[str, str]:
        judge = _prepared(context, name, version)
        if not judge.question.passing:
            raise BadInput(f"No answer of the judge '{name}' passes or fails, so it is no check.")
        return {"judge": judge.name, "version": judge.version}

    def pinned(check: Check) -> Check:
        if not isinstance(check, JudgeCheck):
            return check
        return check.model_copy(update=pin(check.judge, check.version))

    return {
        key: _with_pinned_grader(context, each).model_copy(
            update={"checks": tuple(map(pinned, each.checks))}
        )
        for key, each in holders.items()
    }


def _with_pinned_grader(context: Context, holder: Case | SetRules) -> Case | SetRules:
    if isinstance(holder, Case) or holder.grader is None:
        return holder
    judge = prepared_grader(context, holder.grader)
    return holder.model_copy(update={"grader": Grader(judge=judge.name, version=judge.version)})


def pinned_judge(context: Context, name: str, version: str) -> PinnedJudge:
    """A judge's entry for a manifest, with its trust status as of today."""
    # This import is slow, because it loads pandas and SciPy.
    from curation.workspace.metrics.calibration import judge_trust_status

    try:
        judge = _prepared(context, name, version)
    except GoldsiftError as error:
        raise Conflict(
            f"A check names version {version} of the judge '{name}', which cannot be pinned. "
            f"{error} Then propose the check again without a version."
        ) from None
    status = judge_trust_status(context, name, version, judge.question.digest())
    if status == "trusted" and judge.definition.lacks_code:
        # Pinning it as advisory would quietly take a deciding check out of the gate.
        raise Conflict(
            f"A check names version {version} of the judge '{name}', which does not record its "
            "function's code. Run the judge again, then propose the check again without a version."
        )
    return PinnedJudge(
        name=name,
        version=version,
        trusted=status == "trusted",
        standing=status,
        definition=judge.model_dump(mode="json"),
        conversations=judge.conversation_ids,
    )


def _prepared(context: Context, name: str, version: str) -> "PreparedJudge":
    from curation.workspace.judges.pins import pin_judge  # Most sets name no judge.

    return pin_judge(context, name, version or None)
