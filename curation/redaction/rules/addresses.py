"""Street addresses: a street with a house number, and what follows it up to the country."""

from collections.abc import Iterator

import regex

from curation.redaction.findings import Finding
from curation.redaction.rules.value_shapes import POSTCODE
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import Lexicon, WordKind


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_SURE_TYPE = _any_of(
    "street st road rd avenue ave boulevard blvd lane ln crescent terrace parkway pkwy"
)
# These are everyday words too, so they count only with a capital or after a cue.
_WEAK_TYPE = _any_of(
    """drive dr court ct place pl way circle cir square sq close highway hwy trail row gardens
    grove plaza alley loop pike mews walk hill park parade quay wharf heights ridge crossing green
    rise view esplanade broadway expressway freeway turnpike path run cove pass point marg nagar"""
)
_TYPE = rf"(?=\p{{Lu}})(?i:{_SURE_TYPE}|{_WEAK_TYPE})\b"
_LEADING_TYPE = _any_of(
    r"""rue avenue av\.? avda\.? avenida boulevard bd chemin allée impasse quai place route via
    viale vicolo piazza corso largo strada calle c/ carrer carrera paseo plaza camino rua travessa
    praça alameda estrada rodovia ul\. ulica al\. aleja jalan jl\. náměstí trg"""
)
_TRAILING_TYPE = _any_of(
    r"""stra(?:ß|ss)e str\.? weg gasse platz allee damm ufer graben straat laan plein gracht kade
    dijk vej gade stræde gatan gata vägen väg veien vegen vei katu tie kuja utca útja út
    (?<=\s)u\. tér körút rakpart cesta ulica sokak sokağı caddesi cad\. sk\. stræti braut vegur"""
)
_HOUSE = r"\d{1,6}(?:[A-Za-z]\b|[-/]\d{1,4}\b)?"
_ORDINAL = r"\d{1,3}(?:st|nd|rd|th)"
_WORD = r"\p{Lu}[\p{L}\p{M}'-]{0,30}+"
_PARTICLE = _any_of("de del della dei di da do dos das du des la le las los el van der den y e z")
_LINK = rf"(?:{_PARTICLE} |[dl]'){{0,2}}"
_NAMES = rf"{_LINK}{_WORD}\.?(?: {_LINK}{_WORD}){{0,4}}"
_FLAT = r"(?i:apt|suite|apartment|flat)\.? #?\d"
_UNIT = (
    r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|fl|room|building|bldg|block|piso|apto|box)"
    r"\.? ?#?(?:\d{1,5}[A-Za-z]?|[A-Z]\d{0,4})|(?:\d{1,2} )?#\d{1,5}(?:-\d{1,4})?[A-Za-z]?"
    rf"|(?i:{_ORDINAL} floor))\b"
)
_START = r"(?<![\w$€£#:/.-])(?<!\d,)"

# A named group holds words that the lexicon must still vouch for.
_FROM_A_NUMBER = [
    # 221B Baker Street
    rf"{_HOUSE},? (?:{_WORD}\.? |{_ORDINAL} ){{1,4}}{_TYPE}(?: [NS]?[EW]?\b(?<! ))?",
    # 42 wallaby way
    rf"{_HOUSE} (?P<lower>(?:[\p{{L}}'.]{{1,20}} |{_ORDINAL} ){{1,3}}?)"
    rf"(?i:{_SURE_TYPE}|(?P<weak>drive|court|place|way|close|square|circle))\b(?!-)",
    # 8 rue de la Paix
    rf"{_HOUSE},? (?i:{_LEADING_TYPE})(?<! via| place| route) {_NAMES}(?: {_HOUSE}\b)?",
    rf"{_HOUSE},? (?i:rue|chemin|allée|impasse|calle|rua) {_LINK}[\p{{L}}-]{{3,30}}",
    # Any words between a number and a flat, or before "is my address"
    rf"{_HOUSE} {_NAMES}(?: {_HOUSE})?(?=,?\s{{1,3}}>?{_FLAT})",
    rf"{_HOUSE} (?P<anchored>(?:\p{{L}}{{1,30}}\.? ){{1,5}})(?:{_HOUSE}\.? )?(?=\s{{0,2}}{_FLAT})",
    rf"{_HOUSE},? {_NAMES}(?=[^\n.]{{0,60}} is my (?:\w+ )?address)",
    # 1-2-3 Shibuya
    rf"\d{{1,2}}-\d{{1,2}}-\d{{1,2}} (?P<foreign>{_NAMES})(?=, \p{{Lu}})",
]
_FROM_A_WORD = [
    # Calle de Alcalá 45
    rf"(?i:{_LEADING_TYPE})(?<!via|(?i:place|route)) {_NAMES},? (?:n[º°o]\.? ?)?{_HOUSE}\b",
    # Hauptstraße 12
    rf"(?P<first>{_WORD} )?(?:{_WORD} )?"
    rf"(?P<joined>\p{{L}}[\p{{L}}-]{{2,30}}? ?(?i:{_TRAILING_TYPE}))"
    rf" (?:No:? ?)?{_HOUSE}\b",
    # Rose Cottage, Church Lane, before a town and a postcode
    rf"(?:{_WORD},? ){{1,4}}{_TYPE}"
    rf"(?=,\s(?:{_WORD},?\s){{1,4}}(?:{POSTCODE})(?<!\b(?:19|20)\d\d)\b)",
    # H.No. 12-3-456, Sector 21
    r"(?i:(?:h|d|house|door|plot)\.? ?no\.?:? ?)\d[\dA-Z/-]{0,12}(?:, (?i:sector|phase) \d{1,3})?",
    r"(?i:(?:villa|house|plot|building) \d{1,4},? (?:street|road|block|sector) \d{1,4})\b",
    # Carrera 7 #45-10
    r"(?i:calle|carrera|cra\.|avenida) \d{1,3}[A-Za-z]? ?# ?\d{1,3}[A-Za-z]? ?- ?\d{1,3}\b",
    # Boxes, military post, a flat on its own, and British and Canadian postcodes
    r"(?i:p\.? ?o\.? box|post office box|postfach|postbus|private bag) \d{1,6}\b",
    r"(?i:(?:(?:psc|unit|cmr) \d{1,5},? box \d{1,5}|us(?:s|ns|nv|cgc) \w{2,20})"
    r"[,\s]{1,3}[adf]po,? a[aep] \d{5})",
    r"(?i:apt|apartment|suite)\.? #?\d{1,5}[A-Za-z]?\b",
    r"[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b(?<![GMT]B)|[A-Z]\d[A-Z] \d[A-Z]\d\b",
]
STREETS = [regex.compile(rf"{_START}(?:{street})") for street in (*_FROM_A_NUMBER, *_FROM_A_WORD)]
CORNER = regex.compile(
    rf"\b(?:the )?corner of (?:\d{{1,6}} ){{0,2}}{_NAMES}[^\n,;?!]{{0,30}}? and "
    rf"(?:\d{{1,6}} ){{0,2}}{_NAMES}(?: {_HOUSE}\b)?"
)
# After "I live at", names and a house number are enough, whatever the language.
AFTER_A_CUE = regex.compile(
    rf"(?:{_HOUSE},? ){{1,2}}{_NAMES}(?: {_HOUSE}\b)?|{_NAMES},? {_HOUSE}\b(?![:.,]\d)"
    rf"|{_HOUSE} (?:\p{{Ll}}{{3,20}} ){{1,2}}{_WEAK_TYPE}\b"
    rf"|{_HOUSE} [\p{{L}} ]{{3,30}},[\p{{L}} ,]{{3,40}} \d{{5,6}}\b"
)
HOME_WITHOUT_A_NUMBER = regex.compile(
    r"\b(?:(?i:my|our|his|her) (?:\w{1,10} )?address is|li(?:ve[sd]?|ving) (?:on|at)) "
    rf"\K(?:{_WORD} ){{1,3}}{_TYPE}"
)
BEFORE_A_STREET = regex.compile(
    rf"(?r){_START}(?:{_UNIT},? |\d{{1,6}} |(?i:unit|flat|block|blk) ){{1,2}}"
)
AFTER_A_STREET = regex.compile(
    r"(?: - (?=\p{Lu}[^\n.]{1,60}\d{5})|\.?,? {1,2}|\.?,?(?:\r?\n[ >,]{0,3}){1,2}|,)"
    rf"(?:(?P<unit>{_UNIT})|(?P<postcode>(?:{POSTCODE})(?![\w%]|[-:.,/]\d| \d{{3}}))"
    r"|(?P<word>\(?\p{L}[\p{L}\p{M}'-]{0,30}+\)?)(?![:@\w]))"
)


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
_MAX_PARTS = 12


def find(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    if len(text) < 6 or " " not in text:
        return
    for home in HOME_WITHOUT_A_NUMBER.finditer(text):
        yield Finding("ADDRESS", home.start(), _end(text, home.start(), home.end(), lexicon))
    for numbers in _NEAR_A_NUMBER.finditer(text):
        stretch = max(numbers.start() - _REACH, 0), numbers.end() + _REACH
        for start, end in _streets(text, stretch, lexicon):
            before = BEFORE_A_STREET.match(text, max(start - 40, 0), start)
            start = before.start() if before else start
            yield Finding("ADDRESS", start, _end(text, start, end, lexicon))
        for cue in _CUE.finditer(text, *stretch):
            if announced := announced_end(text, cue.end(), lexicon):
                yield Finding("ADDRESS", cue.end(), announced)


def _streets(text: str, stretch: tuple[int, int], lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    for pattern in STREETS:
        for found in pattern.finditer(text, *stretch):
            if _is_street(found, lexicon):
                # In "Use Hauptstraße 12", the first word is not part of the street's name.
                first = found.groupdict().get("first") or ""
                yield found.start() + len(first) * lexicon.is_usual(first.strip()), found.end()
    yield from (at.span() for at in CORNER.finditer(text, *stretch) if _DIGIT.search(at[0]))


def announced_end(text: str, start: int, lexicon: Lexicon) -> int | None:
    """The end of an address that a cue or a question says begins at `start`."""
    found = AFTER_A_CUE.match(text, start)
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
    return word.isascii() and lexicon.kind_of(word) in (WordKind.ORDINARY, WordKind.RARELY_NAME)


def _end(text: str, start: int, street_end: int, lexicon: Lexicon) -> int:
    """The end of an address, after the unit, town, postcode and country that follow a street."""
    end = position = street_end
    has_postcode, is_lower = False, text[start:street_end].islower()
    for _ in range(_MAX_PARTS):
        part = AFTER_A_STREET.match(text, position)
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
