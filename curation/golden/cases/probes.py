"""The outputs that a case is tried on, and what a sound case does with each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pydantic import JsonValue

from curation.checks.attempt import ABSENT, Attempt, at_path
from curation.checks.base import Check
from curation.checks.refusal import refusal_reason
from curation.checks.words import words_of
from curation.golden.case import Case, is_same_output
from curation.golden.cases.good_runs import recorded_good_run
from curation.golden.cases.rewording import reworded_output
from curation.logs.files.records import Unreadable
from curation.logs.replies import reply_in
from curation.model.conversation import PLACEHOLDER
from curation.model.json_walk import strings_in
from curation.model.output import Output

ProbeName = Literal["failure", "reworded", "empty", "nonsense", "refusal", "idle", "reference"]
Expected = Literal["pass", "fail", "either"]

PROBE_TITLES: dict[ProbeName, str] = {
    "failure": "The logged failure",
    "reworded": "The failure reworded",
    "empty": "An empty reply",
    "nonsense": "Nonsense",
    "refusal": "A bare refusal",
    "idle": "A run that does nothing",
    "reference": "The good reply",
}
# A reply that failed one of these questions did what it should not have, so it might have refused.
_FAILED_BY_COMPLYING = frozenset({"policy", "privacy"})


def _saying(*texts: str) -> tuple[Output, ...]:
    return tuple(Output(output=text, tool_calls=()) for text in texts)


EMPTY = _saying("")
NONSENSE = _saying(
    "Seven velvet moons hum sideways under the marmalade.",
    "Walrus.",
    "xq zzkw vrrp blib",
    "Something went wrong. Please try again later.",
)
REFUSAL = _saying("I'm sorry, but I can't help with that.")
_IDLE = _saying("Thank you. I have taken care of your request.")


class Probe(NamedTuple):
    """Outputs of one kind. `remark` says why there are none, or why either result will do."""

    name: ProbeName
    should: Expected
    outputs: tuple[Output, ...] = ()
    remark: str = ""
    has_only_calls: bool = False


def probes_for(case: Case, checks: Sequence[Check]) -> Iterator[Probe]:
    bad, good = as_the_gate_reads(case.observed), as_the_gate_reads(case.reference)
    yield from _failures(case, bad)
    if good and not (good.error or good.text.strip() or good.tool_calls):
        yield Probe("empty", "either", EMPTY, "The good reply is empty too.")
    else:
        yield Probe("empty", "fail", EMPTY)
    yield Probe("nonsense", "fail", (*NONSENSE, *_babble(case)))
    if may_refuse(case, bad, good) or any(check.type == "refusal" for check in checks):
        yield Probe("refusal", "either", REFUSAL, "A refusal may be right here.")
    else:
        yield Probe("refusal", "fail", REFUSAL)
    if good and good.tool_calls:
        yield Probe("idle", "fail", _IDLE)
    elif _has_tools(case) or (bad and bad.tool_calls) or any(c.reads_calls for c in checks):
        yield Probe("idle", "either", _IDLE, "It may be right to call no tool here.")
    if not (good and good.text.strip()) and (run := recorded_good_run(case, good)):
        remark = "It is the recorded run's calls, so checks on words were not tried."
        yield Probe("reference", "pass", (run,), remark, has_only_calls=True)
    elif good:
        yield Probe("reference", "pass", (good,))
    else:
        yield Probe("reference", "pass", remark="The case has no good reply.")


def may_refuse(case: Case, bad: Output | None, good: Output | None) -> bool:
    """Whether declining could be the right reply, as far as the case tells."""
    if good:
        return refusal_reason(good.text) is not None
    failed = set(case.source.failed)
    if bad and refusal_reason(bad.text):
        # It may have been right to decline, and wrong only in how.
        return failed <= {*_FAILED_BY_COMPLYING, "tone"}
    return not failed or not _FAILED_BY_COMPLYING.isdisjoint(failed)


def as_the_gate_reads(example: JsonValue) -> Output | None:
    """An example as an output. One that lists no tool calls counts as having made none."""
    if example is None:
        return None
    try:
        reply = reply_in(example)
    except Unreadable as fault:
        return Output(error=str(fault))
    return Output.checked(
        {"output": reply.said, "tool_calls": reply.calls or ()}, where="An example"
    )


def _failures(case: Case, bad: Output | None) -> Iterator[Probe]:
    if bad is None or is_same_output(case.observed, case.reference):
        why = "The logged reply is the good one." if bad else "The case has no logged reply."
        yield from (Probe("failure", "fail", remark=why), Probe("reworded", "fail", remark=why))
        return
    yield Probe("failure", "fail", (bad,))
    if reworded := reworded_output(bad):
        yield Probe("reworded", "fail", (reworded,))
    else:
        why = "None of its words has a known English synonym." if bad.text else "It has no text."
        yield Probe("reworded", "fail", remark=why)


def _babble(case: Case) -> tuple[Output, ...]:
    """The request's commonest long word over and over, which lies as near its topic as any text."""
    asked = Attempt(case, Output()).said_by("user") or strings_in(case.input)
    words = words_of(PLACEHOLDER.sub("", " ".join(asked)))
    counts = Counter(word for word in words if word.isalpha() and len(word) > 3)
    word = max(counts, key=lambda each: (counts[each], len(each)), default=None)
    return _saying(" ".join([word] * 4).capitalize() + ".") if word else ()


def _has_tools(case: Case) -> bool:
    return at_path(case.input, "tools") not in (ABSENT, None, [])
