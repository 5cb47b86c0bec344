"""The good run of a whole-run case, put together from its recording."""

from curation.checks.kinds.actions import Actions
from curation.golden.case import Case
from curation.model.output import Call, Output
from curation.model.tool_results import with_retried_failed


def recorded_good_run(case: Case, reference: Output | None) -> Output | None:
    """The recorded calls, with the right actions in place of those of a corrected run."""
    checks = [check for check in case.checks if isinstance(check, Actions)]
    if case.recording is None or not checks:
        return None
    entries = [
        {"function": each.model_dump(exclude={"result"}), "result": each.result}
        for each in case.recording.calls
    ]
    calls = list(map(Call.model_validate, with_retried_failed(entries)))
    if reference or case.observed is not None:

        def acts(call: Call) -> bool:
            return any(check.is_about(call.name) for check in checks)

        right = filter(acts, reference.tool_calls or ()) if reference else ()
        calls = [*(call for call in calls if not acts(call)), *right]
    return Output(output="").model_copy(update={"tool_calls": tuple(calls)})
