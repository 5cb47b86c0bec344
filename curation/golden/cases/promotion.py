"""Drafts a golden case from a reviewed conversation.

A drafted check is kept only if it passes the good output. Some fail the bad one, and one fails
silence and nonsense.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import JsonValue

from curation.checks.attempt import EMPTY_CONTEXT, CheckContext
from curation.checks.base import Check
from curation.checks.registry import parse_check
from curation.checks.running import run_checks
from curation.errors import BadInput
from curation.golden.case import LONGEST_ID, Case, Source, is_same_output
from curation.golden.cases import text_drafts
from curation.golden.cases.call_drafts import Draft, like_calls, on_calls
from curation.golden.cases.criterion_drafts import draft_criteria
from curation.golden.cases.probes import NONSENSE
from curation.golden.cases.reviews import Review, as_output, expects_a_failure, reply_indexes
from curation.golden.cases.suspects import (
    NO_USUAL_WORDING,
    Evidence,
    UsualWording,
    likeliest_mistake,
)
from curation.model.conversation import Conversation
from curation.model.json_walk import strings_in
from curation.model.label import FirstFailure
from curation.model.output import Outcome, Output

_LONGEST_DESCRIPTION = 300
# No silence or nonsense passes one of these.
_ASKING_FOR_A_VALUE = ("tool_called", "fields")
_ANY_TEXT = NONSENSE[0]


def draft_checks(
    case: Case,
    *,
    tool_call: int | None,
    remarks: Sequence[str],
    usual: UsualWording = NO_USUAL_WORDING,
    context: CheckContext = EMPTY_CONTEXT,
) -> list[Check]:
    """Draft at least one check. `remarks` are reviewers' notes, which may quote the mistake."""
    bad = Output.of_example(case.observed)
    good = None if case.reference is None else Output.of_example(case.reference)

    def outcome(check: Check, output: Output) -> Outcome:
        return run_checks(case, output, [check], context)[0].outcome

    def kept(drafts: Iterable[Draft], *, failing: Output | None = None) -> Iterator[Check]:
        checks = map(parse_check, {repr(each): each for each in drafts}.values())
        sound = (each for each in checks if good is None or outcome(each, good) == "pass")
        return (each for each in sound if failing is None or outcome(each, failing) == "fail")

    if good and is_same_output(case.observed, case.reference):
        drafts = like_calls(good.tool_calls) if good.tool_calls else text_drafts.like_reply(good)
        checks = list(kept(drafts))
    else:
        evidence = Evidence(" ".join(strings_in([case.input, case.reference])), remarks, usual)
        drafts = [*on_calls(bad, good, tool_call), *text_drafts.on_text(case, bad, good, remarks)]
        checks = list(kept(drafts, failing=bad))
        if not checks:
            forbidden = text_drafts.last_resort(bad, evidence, remarks)
            checks += islice(kept(forbidden, failing=bad), 1)
        checks += kept(text_drafts.on_telling_words(case, bad, evidence), failing=bad)
        checks += kept(text_drafts.like_the_reference(good) if good and checks else ())
    if not any(each.type in _ASKING_FOR_A_VALUE for each in checks):
        is_off = outcome(parse_check({"type": "on_topic"}), bad) == "fail"
        wanted = text_drafts.of_any_good_reply(case, bad, good, seems_off_topic=is_off)
        checks += islice((each for each in kept(wanted) if outcome(each, _ANY_TEXT) != "error"), 1)
    # Once its placeholders are filled in, a reference that has other people's would fail this.
    if "privacy" in case.source.failed and not (good and text_drafts.never_given(case, good.text)):
        checks += kept([{"type": "no_personal_data", "critical": True}])
    return checks or [parse_check({"type": "no_refusal"})]


@dataclass(frozen=True)
class Promotion:
    """A draft case, with the conversation and review that a person needs to finish it.

    `cuts` are the replies that it could test, if not all of them are.
    """

    case: Case
    conversation: Conversation
    review: Review | None
    cut: FirstFailure
    reason: str
    is_guess: bool = False
    doubts: tuple[str, ...] = ()
    cuts: tuple[int, ...] = ()

    def doubt_about_the_cut(self) -> str | None:
        """A warning if the cut is a guess, or the input keeps a call that may be the mistake."""
        review = self.review
        if self.case.is_whole_run or (
            review and (review.mark or review.passed or review.preferred)
        ):
            return None
        if self.cut.message != self.conversation.last_reply_index():
            return (
                f"Nobody marked where it went wrong. This tests message {self.cut.message + 1}, "
                "which looks likeliest. If the mistake is elsewhere, test that message instead."
                if self.is_guess
                else None
            )
        for index in reversed(range(self.cut.message)):
            message = self.conversation.messages[index]
            if message.role == "user":
                break
            if calls := ", ".join(call.function.name for call in message.tool_calls):
                return (
                    f"Nobody marked where it went wrong, so this tests the last reply. If the "
                    f"mistake was to call {calls}, test message {index + 1} instead."
                )
        return None


def promote(
    conversation: Conversation,
    review: Review | None,
    everywhere: Sequence[Review],
    *,
    message: int | None = None,
    reference: JsonValue = None,
    usual: UsualWording = NO_USUAL_WORDING,
    context: CheckContext = EMPTY_CONTEXT,
) -> Promotion:
    """Draft a case that tests `message`, or else the marked reply, or else the likeliest one.

    `review` is the one to draft from. A failure in any of `everywhere` keeps the logged
    output from becoming the reference. An empty `reference` asks for a case without one.
    """
    cut = _cut(conversation, review, message, usual)
    before = conversation.model_copy(update={"messages": conversation.messages[: cut.message]})
    observed = as_output(conversation.messages[cut.message])
    failures = [each for each in everywhere if cut.message in each.failed_replies(conversation)]
    failed = tuple(dict.fromkeys(key for each in failures for key in each.failed))
    passed = bool(review and review.passed and not failed)
    if reference is None:
        reference = _suggested_reply(conversation, review, cut) or (observed if passed else None)
    remarks = review.remarks if review else []
    fields: dict[str, Any] = {
        "id": _case_id(conversation, cut),
        "description": " ".join(remarks[0].split())[:_LONGEST_DESCRIPTION] if remarks else "",
        "input": before.transcript_json(),
        "observed": observed,
        "reference": reference or None,
        "categories": review.categories if review else (),
        "source": _source(conversation, review, cut, failed),
    }
    # Checks are drafted by trying them on the case, which until then has none.
    unchecked = Case.model_construct(None, **fields)
    if expects_a_failure(unchecked, conversation, everywhere):
        fields["reference"] = None
        unchecked = Case.model_construct(None, **fields)
    checks = draft_checks(
        unchecked, tool_call=cut.tool_call, remarks=remarks, usual=usual, context=context
    )
    if not is_same_output(observed, fields["reference"]):
        checks += draft_criteria(review, cut.message, remarks)
    case = Case.checked(fields | {"checks": checks}, where="The draft")
    return Promotion(
        case, conversation, review, cut, _reason(failed, remarks, passed), is_guess=message is None
    )


def doubts_about(drafts: Sequence[Promotion]) -> list[str]:
    """Each draft's doubts. One that all of several comparisons have is said once."""
    doubts = [(d.case.id, doubt) for d in drafts for doubt in (d.doubt_about_the_cut(), *d.doubts)]
    is_batch = len(drafts) > 1 and all(each.cuts for each in drafts)
    shared = [x for x in drafts[0].doubts if all(x in d.doubts for d in drafts)] if is_batch else []
    own = (f"Case {case_id}: {doubt}" for case_id, doubt in doubts if doubt and doubt not in shared)
    return [*(f"Every case: {doubt}" for doubt in shared), *own]


def _cut(
    conversation: Conversation, review: Review | None, message: int | None, usual: UsualWording
) -> FirstFailure:
    replies, mark = reply_indexes(conversation), review.mark if review else None
    if not replies:
        raise BadInput("This conversation has no reply, so there is nothing to make a case of.")
    if message is not None and message not in replies:
        numbers = ", ".join(str(index + 1) for index in replies)
        raise BadInput(f"Message {message + 1} is not the assistant's. These are: {numbers}.")
    if mark and message in (None, mark.message):
        return mark
    # A suggested reply with no mark stands in for the last one.
    if message is None and review and not any(label.suggested_reply for label in review.labels):
        suspects = review.failed_replies(conversation) or replies[-1:]
        message = likeliest_mistake(conversation, suspects, review.failed, review.remarks, usual)
    return FirstFailure(message=replies[-1] if message is None else message)


def _suggested_reply(
    conversation: Conversation, review: Review | None, cut: FirstFailure
) -> str | None:
    """The newest reply that a reviewer suggested in place of the one under test."""
    last = conversation.last_reply_index()
    for label in sorted(review.labels if review else (), key=lambda label: -label.id):
        meant_for = label.first_failure.message if label.first_failure else last
        if label.suggested_reply and meant_for == cut.message:
            return label.suggested_reply
    return None


def _case_id(conversation: Conversation, cut: FirstFailure) -> str:
    visible = "".join(filter(str.isprintable, conversation.id)).strip()
    return f"{visible[: LONGEST_ID - 12]}-m{cut.message + 1}"


def _source(
    conversation: Conversation, review: Review | None, cut: FirstFailure, failed: tuple[str, ...]
) -> Source:
    source = Source(
        kind="conversation", conversation=conversation.id, message=cut.message, failed=failed
    )
    return with_review(source, review) if review else source


def with_review(source: Source, review: Review) -> Source:
    reviewed = {
        "queue": review.queue.name,
        "rubric": review.queue.rubric.rubric.name,
        "rubric_version": review.queue.rubric.version,
        "labels": review.answers,
    }
    return source.model_copy(update=reviewed)


def _reason(failed: tuple[str, ...], remarks: list[str], passed: bool) -> str:
    verdict = f"It failed review on {', '.join(failed)}." if failed else ""
    return " ".join(filter(None, [verdict, *remarks[:1]])) or "It passed review." * passed
