"""Which cases deserve more attempts, where the application is at hand."""

from curation.gate.comparison import paired
from curation.gate.noise import MOST_ATTEMPTS, Evidence, may_prove_broken
from curation.gate.outcome import has_too_many_errors
from curation.model.run_report import RunReport

_FEWEST_IN_A_ROUND = 2


def unanswered_cases(run: RunReport) -> list[str]:
    """The cases whose attempts all errored, unless more attempts could not change the outcome."""
    if run.outcome == "regression" or has_too_many_errors(run):
        return []
    return [each.id for each in run.cases if each.status == "errored"]


def retries_wanted(baseline: RunReport, run: RunReport) -> dict[str, int]:
    """How many attempts to add to each case that fell and might yet prove broken."""
    is_noisy = run.baseline is not None and run.baseline.noisy
    if not is_noisy or run.outcome == "regression" or has_too_many_errors(run):
        return {}
    _, pairs = paired(baseline, run)
    # Against a quick baseline, a full run's retries would be of other checks than were compared.
    comparable = (pair for pair in pairs if pair.later.digest == pair.evidence.before.digest)
    wanted = {pair.later.id: next_round(pair.evidence, len(pairs)) for pair in comparable}
    return {name: count for name, count in wanted.items() if count}


def next_round(case: Evidence, among: int) -> int:
    """Rounds double, so that a case that was merely unlucky costs few calls."""
    retried = case.retried
    if not may_prove_broken(case, among) or (retried and retried.errors >= MOST_ATTEMPTS // 3):
        return 0
    size = max(_FEWEST_IN_A_ROUND, retried.attempts if retried else 0)
    return min(size, MOST_ATTEMPTS - case.whole.tried)
