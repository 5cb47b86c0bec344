"""What an output cannot show. A check that fails on it still fails, but a pass must be earned."""

import re
from collections.abc import Sequence

from curation.checks.attempt import CheckContext
from curation.checks.base import Check
from curation.checks.running import CheckResult, run_some
from curation.gate.outputs import REPORTED_ERROR, Delivered, cause_of
from curation.gate.selection import Planned
from curation.logs.replies import traces_in_line
from curation.model.answers import NOT_APPLICABLE
from curation.model.output import Output


def fault_in(planned: Planned, output: Output, context: CheckContext) -> str | None:
    """Why nothing is checked. An error object is an answer to a case that looks at its error,
    and so is one that shows what the case forbids."""
    if (cause := cause_of(output)) or not isinstance(output, Delivered) or not output.error_keys:
        return cause
    if any(_looks_at(check, output.error_keys) for check in planned.plain):
        return None
    forbidding = [each for each in planned.plain if each.traits.forbids]
    expecting = [each for each in planned.plain if each.traits.asks_for == "fields"]
    results = run_some([*forbidding, *expecting], planned.case, output, context)
    shown = (each.outcome == ("pass" if each.check in expecting else "fail") for each in results)
    return None if any(shown) else REPORTED_ERROR


def earned(
    results: list[CheckResult], planned: Planned, output: Output, context: CheckContext
) -> list[CheckResult]:
    """The results, with an error for each pass that rests on what was not seen."""
    counted = results[: len(planned.plain) + len(planned.trusted)]
    if not planned.plain and counted and all(each.got == NOT_APPLICABLE for each in counted):
        cause = f"every judge of the case answered {NOT_APPLICABLE}"
        return [*(_errored(each, cause) for each in counted), *results[len(counted) :]]
    if not isinstance(output, Delivered):
        return results
    doubt = output.unfinished
    if output.is_no_answer and not any(
        each.outcome == "pass" and each.check.traits.asks_for for each in counted
    ):
        doubt = "the output is empty or an error's message, and no check asks for that"
    return [
        _errored(each, cause)
        if each.outcome == "pass"
        and (cause := doubt or _unseen(each.check, planned, output, context))
        else each
        for each in results
    ]


def _errored(result: CheckResult, cause: str) -> CheckResult:
    return CheckResult(check=result.check, outcome="error", got=cause)


def _looks_at(check: Check, keys: Sequence[str]) -> bool:
    paths = check.json_paths() if check.traits.asks_for else []
    return any(path.partition(".")[0] in keys for path in paths)


def _unseen(check: Check, planned: Planned, output: Delivered, context: CheckContext) -> str:
    if output.aside and check.traits.forbids == "text" and not check.json_paths():
        beside = Output(output="\n".join(output.aside))
        if run_some([check], planned.case, beside, context)[0].outcome != "pass":
            return "the output has what is forbidden, in a part that may not be the answer"
    if (name := check.counted_tool(output)) is not None:
        read = {call.name for call in output.tool_calls or ()}
        unread = set(traces_in_line(output.line)) - read - ({""} if read else set())
        # A trace without text is the result of some tool, which could be any.
        naming = re.compile(rf"\A\Z|(?<!\w){re.escape(name)}(?!\w)" if name else "")
        if any(map(naming.search, unread)):
            return "the output shows a tool call that is not among its tool_calls"
    return ""
