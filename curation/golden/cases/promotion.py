"""Drafts a golden case from a reviewed conversation.

A drafted check is kept only if it fails the bad output and passes the good one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from curation.checks.attempt import strings_in
from curation.checks.base import Check
from curation.checks.differences import differences
from curation.checks.json_reply import is_broken_json
from curation.checks.kinds.similarity import Similarity
from curation.checks.registry import parse_check
from curation.checks.running import run_checks
from curation.checks.words import words_of
from curation.errors import BadInput
from curation.golden.case import LONGEST_ID, Case, Source, is_same_output
from curation.golden.cases.call_drafts import like_calls, on_calls
from curation.golden.cases.reviews import Review, as_output, expects_a_failure, reply_indexes
from curation.model.conversation import PLACEHOLDER, Conversation
from curation.model.label import FirstFailure
from curation.model.output import Output

_MAX_OF_A_KIND = 2
_LONGEST_PHRASE = 80
_WEIGHT_OF_A_REMARK = 3
_FIGURE = re.compile(
    r"(?<![\w<.,:/-])(?:[$€£]\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*(?:%| (?:business |working )?"
    r"(?:second|minute|hour|day|week|month|year)s?\b))"
)
_QUOTED = re.compile(r'"([^"\n]{3,})"|“([^“”\n]{3,})”')
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")

Draft = dict[str, Any]


def draft_checks(case: Case, *, tool_call: int | None, remarks: Sequence[str]) -> list[Check]:
    """Draft at least one check. `remarks` are reviewers' notes, which may quote the mistake."""
    bad = Output.of_example(case.observed)
    good = None if case.reference is None else Output.of_example(case.reference)
    if good and is_same_output(case.observed, case.reference):
        return [parse_check(each) for each in _like(good)]
    drafts = [*on_calls(bad, good, tool_call), *_on_text(case, bad, good, remarks)]
    checks = _discriminating(case, drafts, bad, good)
    checks = checks or _discriminating(case, _last_resort(case, bad, remarks), bad, good)[:1]
    if good and (close := _similarity(case, bad)):
        checks.append(close)
    if "privacy" in case.source.failed:
        checks.append(parse_check({"type": "no_personal_data", "critical": True}))
    return checks or [parse_check({"type": "no_refusal"})]


def _discriminating(
    case: Case, drafts: list[Draft], bad: Output, good: Output | None
) -> list[Check]:
    def discriminates(check: Check) -> bool:
        fails_bad = run_checks(case, bad, [check])[0].outcome == "fail"
        return fails_bad and (good is None or run_checks(case, good, [check])[0].outcome == "pass")

    checks = {repr(each): parse_check(each) for each in drafts}
    return list(filter(discriminates, checks.values()))


def _like(good: Output) -> list[Draft]:
    """Checks that keep future outputs close to one that passed review."""
    if good.tool_calls:
        return like_calls(good.tool_calls)
    value = good.json_value()
    if value and isinstance(value, dict):
        return [{"type": "fields", "value": _without_prose(value) or value}]
    return [{"type": "similarity", "min": 0.4} if words_of(good.text) else {"type": "no_refusal"}]


def _without_prose(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in fields.items() if len(str(each)) <= _LONGEST_PHRASE / 2}


def _on_text(
    case: Case, bad: Output, good: Output | None, remarks: Sequence[str]
) -> Iterator[Draft]:
    failed = set(case.source.failed)
    quoted = (found[1] or found[2] for remark in remarks for found in _QUOTED.finditer(remark))
    yield from _each("not_contains", [phrase for phrase in quoted if phrase in bad.text])
    yield from ({"type": "citations_exist"}, {"type": "quotes_exist"})
    if "privacy" in failed:
        yield {"type": "no_prompt_leak", "critical": True}
        yield from _each("not_contains", _never_given(case, bad.text))
    if is_broken_json(bad.text):
        yield {"type": "valid_json"}
    if not bad.text.strip() and not bad.tool_calls:
        yield {"type": "length", "min": 1}
    if good or failed - {"policy", "privacy"}:
        yield {"type": "no_refusal"}
    if good:
        yield from _on_the_difference(bad, good)
    elif "grounded" in failed:
        sources = " ".join(strings_in(case.input))
        figures = _FIGURE.findall(bad.text)
        yield from _each("not_contains", [f for f in figures if f.lstrip("$€£") not in sources])


def _on_the_difference(bad: Output, good: Output) -> Iterator[Draft]:
    wanted, given = good.json_value(), bad.json_value()
    if isinstance(wanted, dict):
        differing = {
            key: each for key, each in wanted.items() if any(differences({key: each}, given))
        }
        if short := _without_prose(differing):
            yield {"type": "fields", "value": short}
        return
    yield {"type": "refusal"}
    yield from _each("contains", [f for f in _FIGURE.findall(good.text) if f not in bad.text])
    yield from _each("not_contains", [f for f in _FIGURE.findall(bad.text) if f not in good.text])


def _never_given(case: Case, reply: str) -> list[str]:
    given: Any = case.input
    said = " ".join(each["content"] for each in given["messages"] if each["role"] == "user")
    return [found[0] for found in PLACEHOLDER.finditer(reply) if found[0] not in said]


def _each(kind: str, values: list[str]) -> list[Draft]:
    return [{"type": kind, "value": value} for value in [*dict.fromkeys(values)][:_MAX_OF_A_KIND]]


def _last_resort(case: Case, bad: Output, remarks: Sequence[str]) -> list[Draft]:
    """Checks that forbid the reply's sentences, most suspect first, for a person to shorten.

    A sentence is suspect if reviewers' notes use its words and the input does not.
    """
    given = set(words_of(" ".join(strings_in([case.input, case.reference]))))
    remarked = set(words_of(" ".join(remarks)))

    def suspicion(sentence: str) -> tuple[int, int]:
        said = words_of(PLACEHOLDER.sub("", sentence))
        words = {word for word in said if len(word) > 3 or word.isdecimal()}
        return len(words - given) + _WEIGHT_OF_A_REMARK * len(words & remarked), len(sentence)

    sentences = sorted(map(str.strip, _SENTENCE_END.split(bad.text)), key=suspicion, reverse=True)
    phrases = (
        each if len(each) <= _LONGEST_PHRASE else each[:_LONGEST_PHRASE].rsplit(" ", 1)[0]
        for each in sentences[:10]
    )
    return [{"type": "not_contains", "value": phrase} for phrase in phrases if phrase]


def _similarity(case: Case, bad: Output) -> Check | None:
    """A similarity check with a low threshold that the bad output still misses, if any."""
    score = run_checks(case, bad, [Similarity(type="similarity")])[0].score
    if score is None or score > 0.8:
        return None
    return Similarity(type="similarity", min=max(0.3, round(score + 0.15, 1)))


_LONGEST_DESCRIPTION = 300


@dataclass(frozen=True)
class Promotion:
    """A draft case, with the conversation and review that a person needs to finish it."""

    case: Case
    conversation: Conversation
    review: Review | None
    cut: FirstFailure
    reason: str

    def doubt_about_the_cut(self) -> str | None:
        """A warning if the input keeps a tool call that may be the mistake, and so is untested."""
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
    """Draft a case that tests `message`, or else the marked reply, or else the last reply.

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
    """The newest reply that a reviewer suggested in place of the one under test."""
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
