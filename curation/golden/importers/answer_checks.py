"""Drafts the checks for an expected answer, when there is no failed output to learn from."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from curation.checks.attempt import CheckContext
from curation.checks.refusal import refusal_reason
from curation.checks.registry import parse_check
from curation.checks.running import outcome_of, run_checks
from curation.checks.words import words_of
from curation.golden.case import Case
from curation.golden.cases.call_drafts import Draft
from curation.golden.cases.figures import (
    FIGURE,
    amount_of,
    any_spelling,
    figure_pattern,
    number_pattern,
    unit_of,
)
from curation.golden.cases.probes import EMPTY, NONSENSE, REFUSAL
from curation.golden.cases.promotion import draft_checks
from curation.golden.cases.text_drafts import like_the_reference
from curation.model.conversation import PLACEHOLDER
from curation.model.json_walk import strings_in
from curation.model.output import Output

_MOST_WORDS, _MOST_IDEOGRAPHS, _LONGEST_SHORT_ANSWER = 3, 6, 60
_LONGEST_CORE, _MAX_FIGURES, _MAX_NAMES = 300, 3, 2
_OPENINGS = {"yes": "yes|true", "true": "yes|true", "no": "no|false", "false": "no|false"}
_IN_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")

# A name with a number in it, such as DDR5.
_CODE = re.compile(r"(?<![\w./-])(?!V\d|USD|EUR|GBP)([A-Z]{1,6})-?(\d{1,4})(?![\w-]|[.,]\d)")
_NAME = re.compile(r"(?<![\w'’-])[^\W\d_]{2,}(?![\w-])")
# Citations, asides, addresses and the numbers of a list are not what an answer says.
_ASIDE = re.compile(r"\[[^\]\n]*\]|\([^)\n]*\)|https?://\S+|^\s*\d+[.)]\s", re.MULTILINE)
_VERB = "is|are|was|were|can|will|may|must|should|does|do|has|have"
_DENIED = re.compile(rf"\b({_VERB})(?: ?not|n['’]t)( (?:be |an? |the )?[a-z]{{3,}})\b")
_AFFIRMED = re.compile(rf"\b(?:{_VERB})( (?:be |an? |the )?(?!not\b|never\b)[a-z]{{3,}})\b")
# What a right reply may leave out of a short answer: an article, a hedge, a currency, an aside.
_OPTIONAL = re.compile(
    r"^(?:the|an?) (?=\w\w)|^(?:about|around|approximately|nearly|roughly) (?=\W?\d)"
    r"|[$€£¥₹] ?(?=\d)|(?<=\w) \([^)]*\)$",
    re.IGNORECASE,
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def checks_for(given: Any, answers: Sequence[Any], context: CheckContext) -> list[Draft]:
    """Checks that pass the first answer and fail silence and nonsense.

    If all the answers are short, any of them passes.
    """
    case = Case.model_construct(None, id="", input=given, reference=answers[0], observed=answers[0])
    good = Output.of_example(answers[0])
    bad = (*EMPTY, *NONSENSE, *(() if refusal_reason(good.text) else REFUSAL))

    def passes(drafts: Sequence[Draft], output: Output) -> bool:
        # One check at a time, so that the model is asked only about what the others let through.
        results = (run_checks(case, output, [parse_check(each)], context) for each in drafts)
        return all(outcome_of(each) == "pass" for each in results)

    def is_sound(drafts: Sequence[Draft]) -> bool:
        return passes(drafts, good) and not any(passes(drafts, each) for each in bad)

    def as_from_review() -> list[Draft]:
        drafted = draft_checks(case, tool_call=None, remarks=(), context=context)
        return [each.as_json() for each in drafted]

    def candidates() -> Iterator[list[Draft]]:
        value = good.json_value()
        if good.tool_calls or (value and isinstance(value, dict)):
            yield as_from_review()
        elif value is not None:
            yield [{"type": "json_schema", "value": {"const": value}}]
        elif refusal_reason(good.text):
            yield [{"type": "refusal"}, *(e for e in figures_in(good.text) if passes([e], good))]
        elif is_short(good.text):
            texts = [str(each) for each in answers] if all(map(is_short, answers)) else [good.text]
            yield from ([each] for each in _for_short(texts))
        else:
            telling = [each for each in _telling(good.text, given) if passes([each], good)]
            if telling:
                yield (near := [*telling, *like_the_reference(good)])
                yield [*near, {"type": "no_refusal"}]
            sought = [each["value"] for each in telling]
            others = (each for each in as_from_review() if each.get("value") not in sought)
            yield (usual := [*telling, *others])
            yield [*usual, {"type": "similarity", "min": 0.6}]

    whole = {"type": "regex", "value": rf"\A\s*{escaped(good.text.strip())}\s*\Z"}
    return next(filter(is_sound, candidates()), [whole])


def is_short(answer: Any) -> bool:
    if not isinstance(answer, str) or len(answer) > _LONGEST_SHORT_ANSWER:
        return False
    if _UNSPACED.search(answer) and " " not in answer:
        return len(words_of(answer)) <= _MOST_IDEOGRAPHS and len(answer) <= 2 * _MOST_IDEOGRAPHS
    return len(answer.split()) <= _MOST_WORDS


def sees_only_the_topic(checks: Sequence[Draft]) -> bool:
    """Whether none of the checks asks for a part of the answer."""
    asking = ("regex", "contains", "fields", "json_schema", "tool_called", "refusal")
    return not any(each["type"] in asking for each in checks)


def escaped(text: str) -> str:
    """A pattern for the text, with no more backslashes than it needs, since people read it."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def _for_short(texts: Sequence[str]) -> Iterator[Draft]:
    """The answer anywhere in the reply. A word that any text may have must end it, or be all."""
    patterns = list(dict.fromkeys(map(_short_pattern, texts)))
    pattern = patterns[0] if len(patterns) == 1 else f"(?:{'|'.join(patterns)})"
    check = {"type": "regex", "note": "It must give the expected answer."}
    check_in_any_case = check | ({} if all(map(_is_letter, texts)) else {"ignore_case": True})
    for start, end in (("", ""), ("", r"\W*$"), (r"^\W*", r"\W*$")):
        yield check_in_any_case | {"value": f"{start}{pattern}{end}"}


def _is_letter(text: str) -> bool:
    return bool(re.fullmatch(r"\(?[A-Z][.)]?", text))


def _short_pattern(text: str) -> str:
    if _is_letter(text):
        # "A" and "I" are words too, so a choice's letter counts only where choices are named.
        letter = text.strip("(.)")
        return rf"(?:^\W*{letter}(?:[.):*]|\s*$)|(?:[Aa]nswer|ANSWER)\W+(?:is\W+)?{letter}\b)"
    bare = text.strip().strip("*\"“”'").rstrip(".!。") or text
    if opening := _OPENINGS.get(bare.casefold()):
        return rf"^\W*(?:{opening})\b"
    bare = _OPTIONAL.sub("", bare)
    pattern, parts, done = "", [], 0
    for figure in FIGURE.finditer(bare):
        parts.append(bare[done : figure.start()])
        pattern += _words(parts[-1]) + "v?" * bool(parts[-1] and figure["version"])
        pattern += figure_pattern(figure) + " ?" * bool(figure["suffix"])
        done = figure.end()
    parts.append(bare[done:])
    pattern += _words(parts[-1])
    start = r"(?<!not )\b" if _needs_an_edge(parts[0][:1]) else ""
    # "C" must not be found in "C++", nor "Java" in "JavaScript".
    return start + pattern + (r"(?![\w+#])" if _needs_an_edge(parts[-1][-1:]) else "")


def _needs_an_edge(character: str) -> bool:
    return character.isalnum() and not _UNSPACED.match(character)


def _words(text: str) -> str:
    spaced = re.sub(r"\s+", " ", escaped(text))
    for number, word in enumerate(_IN_WORDS, 2):
        spaced = re.sub(
            rf"(?i)(?<![\w-]){word}(?![\w-])",
            f"(?:{word}|(?<![0-9.,]){number}(?![.,]?[0-9]))",
            spaced,
        )
    return re.sub(r" ?%", " ?(?:%|percent)", re.sub("['’]", "['’]", spaced))


def _telling(answer: str, given: Any) -> Iterator[Draft]:
    """Checks on what embeddings miss: a figure, a name, yes or no, and a negation."""
    core = _ASIDE.sub(" ", PLACEHOLDER.sub(" ", answer)).strip()
    if is_long := len(core) > _LONGEST_CORE:
        # A long answer's later sentences are details that another good one may leave out.
        core = re.split(r"(?<=[.!?。])\s|\n", core, maxsplit=1)[0]
    asked = _question_in(given)
    known = set(words_of(asked))
    if opening := re.match(r"(?i)(yes|no)[,.!:;]", core):
        other = "no" if opening[1].lower() == "yes" else "yes"
        yield _pattern("not_regex", rf"^\W*{other}[,.!:;]", "It must not say the opposite.")
    yield from figures_in(core, asked)
    for name in islice(dict.fromkeys(_new_names(core, known)), 0 if is_long else _MAX_NAMES):
        # With its capital and no sentence around it, "April" would be taken for a person.
        yield {"type": "contains", "value": name.lower(), "ignore_case": True}
    if denied := _DENIED.search(core):
        verb = "" if denied[1] in ("do", "does") else denied[1]
        yield {"type": "not_claims", "value": (verb + denied[2]).strip()}
    elif affirmed := _AFFIRMED.search(core):
        denial = rf"(?:not|n['’]t|never){affirmed[1]}\b"
        yield _pattern("not_regex", denial, "It must not say the opposite.")


def _question_in(given: Any) -> str:
    parts = given.items() if isinstance(given, dict) else [("", given)]
    return " ".join(
        strings_in([each for key, each in parts if key not in ("documents", "choices")])
    )


def figures_in(text: str, asked: str = "") -> Iterator[Draft]:
    """The figures that the question does not give away."""
    given = {(amount_of(x), unit) for x in FIGURE.finditer(asked) for unit in ("", unit_of(x))}
    given |= {(str(at), "") for at, word in enumerate(_IN_WORDS, 2) if word in asked}
    found = {(amount_of(x), unit_of(x)): any_spelling(x) for x in FIGURE.finditer(text)}
    for count in (str(_IN_WORDS.index(word) + 2) for word in words_of(text) if word in _IN_WORDS):
        found.setdefault((count, ""), number_pattern(count))
    in_words = {str(at): word for at, word in enumerate(_IN_WORDS, 2)}
    patterns = [
        pattern + (_in_words(in_words[amount], unit) if amount in in_words else "")
        for (amount, unit), pattern in found.items()
        if (amount, unit) not in given
    ]
    codes = (rf"\b{letters}[ -]?{digits}(?!\d)" for letters, digits in _CODE.findall(text))
    patterns += [each for each in codes if not re.search(each, asked, re.IGNORECASE)]
    for pattern in islice(dict.fromkeys(patterns), _MAX_FIGURES):
        yield _pattern("regex", pattern, "It must give this figure.")


def _in_words(word: str, unit: str) -> str:
    return rf"|\b{word}[\s-](?:{unit})" if unit else rf"|\b{word}\b"


def _new_names(text: str, known: set[str]) -> Iterator[str]:
    """Words with a capital that the question lacks. At a sentence's start, it shows nothing."""
    new = [each for each in _NAME.finditer(text) if each[0].casefold() not in known]
    for found in new:
        opens = not re.search(r"[\w,;]\s*\Z", text[: found.start()].rstrip(" *\"“'"))
        is_the_answer = len(new) == 1 and len(found[0]) > _MOST_WORDS
        if is_the_answer or (found[0][0].isupper() and not opens):
            yield found[0]


def _pattern(kind: str, pattern: str, note: str) -> Draft:
    return {"type": kind, "value": pattern, "ignore_case": True, "note": note}
