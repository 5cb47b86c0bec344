"""Checks that a sample's settings fit together, before any log is read."""

from curation.errors import BadInput
from curation.model.sampling import Filters, SamplePlan
from curation.sampling.catalog.filters import check_filters

# The strategies that can use each setting.
_USES = {
    "by": ("stratified",),
    "floor": ("stratified",),
    "judge": ("by-verdict", "likely-failures"),
    "question": ("by-verdict", "likely-failures"),
    "threshold": ("by-verdict",),
    "like": ("like",),
    "pool": ("by-verdict", "likely-failures", "varied", "like"),
}
_NEEDS = {
    "stratified": ("by", "a field to group by"),
    "like": ("like", "a conversation to resemble"),
    "by-verdict": ("judge", "a judge and a question"),
}
_OPTION_HINTS = {"question": "--learn", "pool": "--from"}
_NEEDS_HINTS = {
    "stratified": "Use --by FIELD.",
    "like": "Use --like CONVERSATION.",
    "by-verdict": "Use --by-verdict JUDGE:QUESTION.",
}


def check_sample_plan(plan: SamplePlan, *, from_files: bool) -> None:
    check_filters(plan.filters)
    for setting, strategies in _USES.items():
        if getattr(plan, setting) not in (None, ()) and plan.strategy not in strategies:
            raise BadInput(
                f"The setting '{setting}' does not go with a {plan.strategy} sample, only with "
                f"{' or '.join(strategies)}.",
                hint=f"Leave out {_OPTION_HINTS.get(setting, f'--{setting}')}.",
            )
    if plan.strategy in _NEEDS and not getattr(plan, _NEEDS[plan.strategy][0]):
        needed = _NEEDS[plan.strategy][1]
        raise BadInput(
            f"A {plan.strategy} sample needs {needed}.", hint=_NEEDS_HINTS[plan.strategy]
        )
    if not all(map(str.strip, plan.by)):
        raise BadInput(
            "The field to group by is blank.",
            hint="--by needs the name of a metadata field, such as model.",
        )
    if from_files and (plan.judge or plan.pool):
        raise BadInput(
            "Judges and pools hold only stored conversations, so name no file. To start from "
            "files, sample a random pool from them and judge it."
        )
    if plan.strategy == "by-verdict" and not plan.pool:
        raise BadInput(
            "A sample by verdict needs the judged queue to sample from.", hint="Use --from POOL."
        )
    if plan.strategy == "by-verdict" and plan.filters != Filters():
        raise BadInput(
            "A sample by verdict is taken from its whole pool. Filter when you make the pool."
        )
