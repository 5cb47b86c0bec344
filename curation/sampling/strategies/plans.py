"""Checks that a sample's settings fit together, before any log is read."""

from curation.errors import BadInput
from curation.model.sampling import Filters, SamplePlan
from curation.sampling.catalog.filters import check_filters

# Each setting, its option, and the strategies that can use it.
_USES = (
    ("by", "--by", ("stratified",)),
    ("floor", "--floor", ("stratified",)),
    ("judge", "--judge", ("by-verdict", "likely-failures")),
    ("question", "--learn", ("by-verdict", "likely-failures")),
    ("threshold", "--threshold", ("by-verdict",)),
    ("like", "--like", ("like",)),
    ("pool", "--from", ("by-verdict", "likely-failures", "varied", "like")),
)
_NEEDS = {
    "stratified": ("by", "--by FIELD"),
    "like": ("like", "--like CONVERSATION"),
    "by-verdict": ("judge", "--by-verdict JUDGE:QUESTION"),
}


def check_sample_plan(plan: SamplePlan, *, from_files: bool) -> None:
    check_filters(plan.filters)
    for setting, option, strategies in _USES:
        if getattr(plan, setting) not in (None, ()) and plan.strategy not in strategies:
            raise BadInput(
                f"{option} does not go with a {plan.strategy} sample, only with "
                f"{' or '.join(strategies)}."
            )
    if plan.strategy in _NEEDS and not getattr(plan, _NEEDS[plan.strategy][0]):
        raise BadInput(f"A {plan.strategy} sample needs {_NEEDS[plan.strategy][1]}.")
    if not all(map(str.strip, plan.by)):
        raise BadInput("--by needs the name of a metadata field, such as model.")
    if from_files and (plan.judge or plan.pool):
        raise BadInput(
            "Judges and pools hold only stored conversations, so name no file. To start from "
            "files, sample a random pool from them and judge it."
        )
    if plan.strategy == "by-verdict" and not plan.pool:
        raise BadInput("--by-verdict needs the judged queue to sample from: --from POOL.")
    if plan.strategy == "by-verdict" and plan.filters != Filters():
        raise BadInput("--by-verdict samples from its whole pool. Filter when you make the pool.")
