"""Street addresses: a street with a house number, and what follows it up to the country."""

from collections.abc import Iterator

import regex

from curation.redaction.findings import Finding
from curation.redaction.rules import street_patterns as patterns
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import Lexicon, Standing

_DIGIT = regex.compile(r"\d")
# Every street has a number near it, so only these stretches are searched.
_NEAR_A_NUMBER = regex.compile(r"\d(?:\D{0,300}+\d)*+")
_REACH = 150
_CUE = regex.compile(
    r"(?i)\b(?:address(?:es)?(?: [\p{L}']{1,12}){0,5}?(?: is| to| as|[*\"']{0,2} ?[:=?])"
    r"|(?:li(?:ve[sd]?|ving)|resid(?:es?|ing)|located|based|arrived?|staying|meet me) (?:at|on|in)"
    r"|(?:ship|sen[dt]|deliver|mail|mov|post)\w{0,4}(?: \p{L}{1,10}){0,3}? to"
    r"|(?:pick|drop)\w{0,3} \w{1,4} (?:up|off) (?:at|from))[\s:*\"']{1,5}"
)
_YEAR = regex.compile(r" (?:19|20)\d\d\Z|\A(?:19|20)\d\d ")
_NO_STREET_NAMES = word_lists.MEASURES | word_lists.NEVER_NAMES
_MOST_PARTS = 12


def find(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    if len(text) < 6 or " " not in text:
        return
    for home in patterns.HOME_WITHOUT_A_NUMBER.finditer(text):
        yield Finding("ADDRESS", home.start(), _end(text, home.start(), home.end(), lexicon))
    for numbers in _NEAR_A_NUMBER.finditer(text):
        stretch = max(numbers.start() - _REACH, 0), numbers.end() + _REACH
        for start, end in _streets(text, stretch, lexicon):
            before = patterns.BEFORE_A_STREET.match(text, max(start - 40, 0), start)
            start = before.start() if before else start
            yield Finding("ADDRESS", start, _end(text, start, end, lexicon))
        for cue in _CUE.finditer(text, *stretch):
            if announced := announced_end(text, cue.end(), lexicon):
                yield Finding("ADDRESS", cue.end(), announced)


def _streets(text: str, stretch: tuple[int, int], lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    for pattern in patterns.STREETS:
        for found in pattern.finditer(text, *stretch):
            if _is_street(found, lexicon):
                # In "Use Hauptstraße 12", the first word is not part of the street's name.
                first = found.groupdict().get("first") or ""
                yield found.start() + len(first) * lexicon.is_usual(first.strip()), found.end()
    yield from (
        at.span() for at in patterns.CORNER.finditer(text, *stretch) if _DIGIT.search(at[0])
    )


def announced_end(text: str, start: int, lexicon: Lexicon) -> int | None:
    """Where the address ends that a cue or a question says begins at `start`."""
    found = patterns.AFTER_A_CUE.match(text, start)
    words = regex.findall(r"\p{L}{3,}", found[0]) if found else []
    if not found or not words or words[0].lower() in _NO_STREET_NAMES:
        return None
    end = _end(text, start, found.end(), lexicon)
    # "Moved to Tier 2" and "arrived at Expo 2020" need a postcode to count.
    is_thing = all(map(lexicon.is_usual, words)) and not found[0][0].isdigit()
    return None if (is_thing or _YEAR.search(found[0])) and end == found.end() else end


def _is_street(found: "regex.Match[str]", lexicon: Lexicon) -> bool:
    groups = found.groupdict()
    if anchored := groups.get("anchored"):
        words = [word for word in anchored.lower().split() if len(word) > 1]
        return word_lists.FUNCTION_WORDS.isdisjoint(words) and not all(map(lexicon.is_usual, words))
    if lower := groups.get("lower"):
        words = lower.lower().split()
        if any(word in word_lists.FUNCTION_WORDS or word in word_lists.MEASURES for word in words):
            return False
        return not groups["weak"] or not all(map(lexicon.is_usual, filter(str.isalpha, words)))
    if name := groups.get("joined") or groups.get("foreign"):
        is_date = groups.get("foreign") and _YEAR.search(found[0])
        return not is_date and not all(_is_english(word, lexicon) for word in name.split())
    return True


def _is_english(word: str, lexicon: Lexicon) -> bool:
    return word.isascii() and lexicon.standing(word) in (Standing.ORDINARY, Standing.RARELY_NAME)


def _end(text: str, start: int, street_end: int, lexicon: Lexicon) -> int:
    """Take in the unit, town, postcode and country that follow a street."""
    end = position = street_end
    has_postcode, is_lower = False, text[start:street_end].islower()
    for _ in range(_MOST_PARTS):
        part = patterns.AFTER_A_STREET.match(text, position)
        if not part or (part["word"] and not _may_be_a_place(part, has_postcode, lexicon)):
            break
        position = part.end()
        has_postcode = has_postcode or bool(part["postcode"])
        if not part["word"] or _may_end_an_address(part, is_lower, lexicon):
            end = position
    return end


def _may_be_a_place(part: "regex.Match[str]", has_postcode: bool, lexicon: Lexicon) -> bool:
    word = part["word"].strip("()")
    is_english = _is_english(word, lexicon)
    if part[0].startswith(". ") or (has_postcode and "\n" in part[0] and is_english):
        return False
    if word.isupper() and len(word) in (2, 3):
        return True
    if word.lower() in word_lists.NEVER_NAMES or word.lower().startswith("i'"):
        return False
    return not word.islower() or not is_english or word in word_lists.PLACE_PREFIXES


def _may_end_an_address(part: "regex.Match[str]", is_lower: bool, lexicon: Lexicon) -> bool:
    word = part["word"].strip("()")
    if word.lower() in word_lists.PLACE_PREFIXES and not word.isupper():
        return False  # "St" and "San" only begin the name of a town.
    if _is_english(word, lexicon):
        return word[0].isupper() and "\n" not in part[0]
    return word[0].isupper() or is_lower
