"""From a reviewed conversation to a draft case."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from curation.errors import BadInput
from curation.golden.case import LONGEST_ID, Case, Source
from curation.golden.cases.draft_checks import draft_checks
from curation.golden.cases.reviews import Review, as_output, expects_a_failure, reply_indexes
from curation.model.conversation import Conversation
from curation.model.label import FirstFailure

_LONGEST_DESCRIPTION = 300


@dataclass(frozen=True)
class Promotion:
    """A draft, and what a person needs in order to finish it."""

    case: Case
    conversation: Conversation
    review: Review | None
    cut: FirstFailure
    reason: str

    def doubt_about_the_cut(self) -> str | None:
        """A wrong call that stays in the input is replayed as done, and so is never tested."""
        if self.review and (self.review.mark or self.review.passed):
            return None
        if self.cut.message != self.conversation.last_reply_index():
            return None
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
) -> Promotion:
    """Cut before `message`, else before the marked reply, else before the last.

    `review` is the one to draft from. A failure in any of `everywhere` keeps the logged
    output from becoming the reference. An empty `reference` asks for a case without one.
    """
    cut = _cut(conversation, review, message)
    before = conversation.model_copy(update={"messages": conversation.messages[: cut.message]})
    observed = as_output(conversation.messages[cut.message])
    failures = [each for each in everywhere if cut.message in each.failed_replies(conversation)]
    failed = tuple(dict.fromkeys(key for each in failures for key in each.failed))
    passed = bool(review and review.passed and not failed)
    if reference is None:
        reference = _suggested_reply(conversation, review, cut) or (observed if passed else None)
    remarks = _remarks(review)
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
    checks = draft_checks(unchecked, tool_call=cut.tool_call, remarks=remarks)
    case = Case.checked(fields | {"checks": checks}, where="The draft")
    return Promotion(case, conversation, review, cut, _reason(failed, remarks, passed))


def doubts_about(drafts: Sequence[Promotion]) -> list[str]:
    doubts = ((draft.case.id, draft.doubt_about_the_cut()) for draft in drafts)
    return [f"Case {case_id}: {doubt}" for case_id, doubt in doubts if doubt]


def _cut(conversation: Conversation, review: Review | None, message: int | None) -> FirstFailure:
    replies, mark = reply_indexes(conversation), review.mark if review else None
    if not replies:
        raise BadInput("This conversation has no reply, so there is nothing to make a case of.")
    if message is not None and message not in replies:
        numbers = ", ".join(str(index + 1) for index in replies)
        raise BadInput(f"Message {message + 1} is not the assistant's. These are: {numbers}.")
    if mark and message in (None, mark.message):
        return mark
    return FirstFailure(message=replies[-1] if message is None else message)


def _suggested_reply(
    conversation: Conversation, review: Review | None, cut: FirstFailure
) -> str | None:
    """The newest that was written for this very reply."""
    last = conversation.last_reply_index()
    for label in sorted(review.labels if review else (), key=lambda label: -label.id):
        meant_for = label.first_failure.message if label.first_failure else last
        if label.suggested_reply and meant_for == cut.message:
            return label.suggested_reply
    return None


def _remarks(review: Review | None) -> list[str]:
    written = [*(label.note for label in review.labels), review.reason] if review else []
    return list(dict.fromkeys(filter(None, written)))


def _case_id(conversation: Conversation, cut: FirstFailure) -> str:
    visible = "".join(filter(str.isprintable, conversation.id)).strip()
    return f"{visible[: LONGEST_ID - 12]}-m{cut.message + 1}"


def _source(
    conversation: Conversation, review: Review | None, cut: FirstFailure, failed: tuple[str, ...]
) -> Source:
    source = Source(
        kind="conversation", conversation=conversation.id, message=cut.message, failed=failed
    )
    if review is None:
        return source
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
