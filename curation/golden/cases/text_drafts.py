"""Drafts the checks on what a reply says: against its mistake, and for what any good one does."""

import re
from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import Any

from curation.checks.attempt import Attempt
from curation.checks.differences import differences
from curation.checks.json_reply import is_broken_json
from curation.checks.pleasantries import is_pleasantry
from curation.checks.refusal import is_fallback
from curation.checks.subjects import is_babble
from curation.checks.words import words_of
from curation.golden.case import Case
from curation.golden.cases.call_drafts import Draft
from curation.golden.cases.figures import FIGURE, figure_pattern, number_pattern, unit_of
from curation.golden.cases.probes import may_refuse
from curation.golden.cases.rewording import sentences_in
from curation.golden.cases.suspects import Evidence
from curation.model.conversation import PLACEHOLDER
from curation.model.json_walk import strings_in
from curation.model.output import Output

_MAX_OF_A_KIND = 2
_LONGEST_PHRASE, _LONGEST_SHORT_REPLY = 120, 300
_LONGEST_VALUE = 40
_MAX_WORDS_IN_A_TERSE_REPLY = 3
# Good replies to one question differ a lot, so a draft asks for much less than the default.
_LOOSE_MEANING, _LOOSE_SIMILARITY = 0.5, 0.2
_FIGURE = re.compile(
    r"(?<![\w<.,:/-])(?:[$€£]\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*(?:%| (?:business |working )?"
    r"(?:second|minute|hour|day|week|month|year)s?\b))"
)
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_AROUND_A_PLACEHOLDER = re.compile(r"(?:,? *<[A-Z][A-Z0-9_]*_\d+>,? *)+")
_ANY_VALUE = ".{0,80}"
_QUOTED = re.compile(r'"([^"\n]{3,})"|“([^“”\n]{3,})”')
_SAYS_CUT_OFF = re.compile(r"\b(cut (off|short)|truncat|unfinished|mid.?sentence|stops)", re.I)


def like_reply(good: Output) -> Iterator[Draft]:
    """Checks that keep future outputs close to a text or JSON that passed review."""
    value = good.json_value()
    if value and isinstance(value, dict):
        yield {"type": "fields", "value": _without_prose(value) or value}
    elif len(good.text) <= _LONGEST_SHORT_REPLY and (figures := _figures(good.text)):
        yield from _giving([*figures[:1], *filter(_is_measure, figures)])
        yield {"type": "meaning", "min": _LOOSE_MEANING}
    elif words_of(good.text):
        yield {"type": "similarity", "min": 0.6 if _is_terse(good) else _LOOSE_SIMILARITY}


def on_text(
    case: Case, bad: Output, good: Output | None, remarks: Sequence[str]
) -> Iterator[Draft]:
    """Checks that may tell the bad output from a good one. The caller keeps those that do."""
    failed = set(case.source.failed)
    quoted = (found[1] or found[2] for remark in remarks for found in _QUOTED.finditer(remark))
    phrases = [*dict.fromkeys(phrase for phrase in quoted if phrase in bad.text)]
    yield from map(_forbidding, phrases[:_MAX_OF_A_KIND])
    yield from ({"type": "citations_exist"}, {"type": "quotes_exist"})
    if "privacy" in failed:
        yield {"type": "no_prompt_leak", "critical": True}
        yield from _each("not_contains", _of_other_people(case, bad.text))
    if is_broken_json(bad.text):
        yield {"type": "valid_json"}
    elif is_cut_off(remarks):
        yield {"type": "not_regex", "value": r"[\w,]\s*$", "note": "It must not stop mid-sentence."}
    if not bad.text.strip() and not bad.tool_calls:
        yield {"type": "length", "min": 1}
    if not may_refuse(case, bad, good):
        yield {"type": "no_refusal"}
    if good:
        yield from _on_the_difference(bad, good)
        return
    figures, remarked = _figures(bad.text), _numbers_in(" ".join(remarks))
    sources = " ".join(strings_in(case.input))
    unsourced = [f for f in figures if "grounded" in failed and not _is_sourced(f, sources)]
    # A note may as well name the right figure, so only one that has no other counts.
    named = [f for f in figures if len(remarked) == 1 and _numbers_in(f) == remarked]
    yield from _not_giving([*unsourced, *named])


def on_telling_words(case: Case, bad: Output, evidence: Evidence) -> list[Draft]:
    asked = " ".join(Attempt(case, bad).said_by("user"))
    return _each("not_claims", evidence.telling_words(bad.text, asked))


def last_resort(bad: Output, evidence: Evidence, remarks: Sequence[str]) -> Iterator[Draft]:
    """Checks that forbid the logged wording, best first, for a person to shorten.

    If no sentence is suspect, good replies may well have any of them, so only the whole is
    forbidden. The same goes for a reply that is cut off, as the whole one begins with it.
    """
    for each in [] if is_cut_off(remarks) else evidence.suspects(bad.text)[:10]:
        fits = len(each) <= _LONGEST_PHRASE
        phrase = each if fits else each[:_LONGEST_PHRASE].rsplit(" ", 1)[0]
        yield _forbidding(phrase)
    if not (text := bad.text.strip()):
        return
    again = {"type": "not_regex", "note": "It must not be the logged reply again."}
    said = [each for each in sentences_in(text) if not is_pleasantry(each)] or [text]
    core = text[text.index(said[0]) : text.rindex(said[-1]) + len(said[-1])]
    # Greeted or not, it is the same reply. Only a reference can show that the greeting mattered.
    if len(words_of(core)) > _MAX_WORDS_IN_A_TERSE_REPLY:
        yield again | {"value": _pattern_of(_ending(core)) + r"\s*$" * text.endswith(core)}
    start = r"^\s*" * (len(text) <= _LONGEST_SHORT_REPLY)
    yield again | {"value": rf"{start}{_pattern_of(_ending(text), whole=True)}\s*$"}


def _ending(text: str) -> str:
    is_short = len(text) <= _LONGEST_SHORT_REPLY
    return text if is_short else text[-_LONGEST_SHORT_REPLY:].split(" ", 1)[-1]


def _forbidding(phrase: str) -> Draft:
    """A check against the phrase, whatever a real reply has in the place of its placeholders."""
    parts = [each for each in _AROUND_A_PLACEHOLDER.split(phrase) if words_of(each)]
    if len(parts) < 2:
        return {"type": "not_contains", "value": parts[0] if parts else phrase}
    return {"type": "not_regex", "value": _pattern_of(phrase), "note": "It must not say this."}


def _pattern_of(text: str, *, whole: bool = False) -> str:
    parts = _AROUND_A_PLACEHOLDER.split(text)
    if not any(map(words_of, parts)):
        parts = [text]
    escaped = (re.escape(each).replace("\\ ", " ") for each in parts if each or whole)
    return _ANY_VALUE.join(escaped)


def of_any_good_reply(
    case: Case, bad: Output, good: Output | None, *, seems_off_topic: bool
) -> Iterator[Draft]:
    """Checks that fail silence and nonsense, best first. One that passes `good` is enough.

    `seems_off_topic` means that a plain `on_topic` check fails the bad output.
    """
    example = good or bad
    if example.json_value() is not None or (not good and is_broken_json(bad.text)):
        yield {"type": "regex", "value": r"^\s*(```\w*\s*)?[\[{]", "note": "It must be JSON."}
    refusing = {} if may_refuse(case, bad, good) else {"allow_refusal": False}
    # One word or a number shows no topic, so where such replies are wanted, their kind must do.
    first = words_of(example.text)[0] if _is_terse(example) else ""
    if first.isdecimal():
        yield {"type": "regex", "value": r"\d", "note": "It must give a number."}
    elif first in ("yes", "no"):
        yield {"type": "on_topic", "like": ["Yes.", "No."]} | refusing
    elif not good and _is_a_reply(bad.text) and (first or (seems_off_topic and _answered(case))):
        opening = shorten(bad.text, _LONGEST_SHORT_REPLY, placeholder="") or bad.text
        yield {"type": "on_topic", "like": [opening]} | refusing
    yield {"type": "on_topic"} | refusing
    # The embedding model does not know the language, so shared words have to show the topic.
    if good and words_of(good.text):
        yield {"type": "similarity", "min": _LOOSE_SIMILARITY}
    yield {"type": "length", "min": 1}


def like_the_reference(good: Output) -> list[Draft]:
    """A `meaning` check. It misses negations and figures, so it never stands alone."""
    if good.tool_calls or good.json_value() is not None or not words_of(good.text):
        return []
    return [{"type": "meaning"} | ({} if _is_terse(good) else {"min": _LOOSE_MEANING})]


def is_cut_off(remarks: Sequence[str]) -> bool:
    return any(map(_SAYS_CUT_OFF.search, remarks))


def _is_a_reply(text: str) -> bool:
    """Whether a failed output may stand as an example of the topic."""
    return bool(words_of(text)) and not (
        is_fallback(text) or is_babble(text) or is_pleasantry(text)
    )


def _answered(case: Case) -> bool:
    """Whether reviewers faulted how the reply answered, and so found it to be about the request."""
    failed = set(case.source.failed)
    return bool(failed) and failed <= {"tone", "grounded", "policy", "privacy"}


def _is_terse(output: Output) -> bool:
    return not output.tool_calls and 0 < len(words_of(output.text)) <= _MAX_WORDS_IN_A_TERSE_REPLY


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
    right = [each for each in _figures(good.text) if not _gives(bad.text, each)]
    wrong = [each for each in _figures(bad.text) if not _gives(good.text, each)]
    # In a long reply, a figure is a detail that others may leave out, unless it replaces another.
    is_short = len(good.text) <= _LONGEST_PHRASE
    yield from _giving([f for f in right if is_short or _unit(f) in map(_unit, wrong)])
    yield from _not_giving([f for f in wrong if _unit(f) in map(_unit, right)])


def _figures(text: str) -> list[str]:
    """Sums of money, shares and periods, and then measures such as 16GB, 9am and v2.1."""
    measures = (each[0] for each in FIGURE.finditer(PLACEHOLDER.sub(" ", text)))
    return [*_FIGURE.findall(text), *filter(_is_measure, measures)]


def _is_measure(figure: str) -> bool:
    found = FIGURE.fullmatch(figure)
    return found is not None and bool(found["unit"] or found["version"]) and figure[-1] != "%"


def _pattern_for(figure: str) -> str | None:
    """As plain text, 5% is found in 15% and 30 days in 130 days, and 16GB is not in 16 GB."""
    if found := FIGURE.fullmatch(figure.lstrip("$€£")):
        return figure_pattern(found)
    amount, _, period = figure.partition(" ")
    return rf"{number_pattern(amount)}[\s-]{period.removesuffix('s')}" if period else None


def _gives(text: str, figure: str) -> bool:
    return bool(re.search(_pattern_for(figure) or re.escape(figure), text, re.IGNORECASE))


def _giving(figures: list[str]) -> Iterator[Draft]:
    for check in _each("contains", figures):
        pattern, note = _pattern_for(check["value"]), f"It must give {check['value']}."
        as_pattern = {"type": "regex", "value": pattern, "ignore_case": True, "note": note}
        yield as_pattern if pattern else check


def _not_giving(figures: list[str]) -> Iterator[Draft]:
    for check in _each("not_contains", figures):
        pattern, note = _pattern_for(check["value"]), f"It must not give {check['value']}."
        as_pattern = {"type": "not_regex", "value": pattern, "ignore_case": True, "note": note}
        yield as_pattern if _is_measure(check["value"]) else check


def _unit(figure: str) -> str:
    if _is_measure(figure) and (found := FIGURE.fullmatch(figure)):
        return unit_of(found) or "version"
    return "time" if figure[-1].isalpha() else figure.strip("0123456789.,")


def _numbers_in(text: str) -> set[float]:
    return {float(each.replace(",", "")) for each in _NUMBER.findall(text)}


def _is_sourced(figure: str, sources: str) -> bool:
    """Whether the input has the figure in any notation, such as 72.5 for $72.50."""
    unit = figure.split()[-1].removesuffix("s") if _unit(figure) == "time" else ""
    return _numbers_in(figure) <= _numbers_in(sources) and unit in sources


def _without_prose(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in fields.items() if len(str(each)) <= _LONGEST_VALUE}


def never_given(case: Case, reply: str) -> list[str]:
    """The reply's placeholders that the user did not write."""
    said = " ".join(Attempt(case, Output()).said_by("user"))
    return [found[0] for found in PLACEHOLDER.finditer(reply) if found[0] not in said]


def _of_other_people(case: Case, reply: str) -> list[str]:
    """A record that holds the user's own details is theirs, with all its other values."""
    results = Attempt(case, Output()).said_by("tool")
    own = [
        each for each in results if len(never_given(case, each)) < len(PLACEHOLDER.findall(each))
    ]
    return [each for each in never_given(case, reply) if each not in " ".join(own)]


def _each(kind: str, values: list[str]) -> list[Draft]:
    return [{"type": kind, "value": value} for value in [*dict.fromkeys(values)][:_MAX_OF_A_KIND]]
