"""Street addresses: a street with a house number, and what follows it up to the postcode."""

from collections.abc import Iterator

import regex

from curation.redaction import word_lists
from curation.redaction.findings import Finding
from curation.redaction.lexicon import Lexicon, Standing
from curation.redaction.value_shapes import POSTCODE


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_SURE_TYPE = _any_of(
    "street st road rd avenue ave boulevard blvd lane ln crescent terrace parkway pkwy"
)
_OTHER_TYPE = _any_of(
    """drive dr court ct place pl way circle cir square sq close highway hwy trail row gardens grove
    plaza alley loop pike mews walk hill park parade quay wharf heights ridge crossing green rise view
    esplanade broadway expressway freeway turnpike path run cove pass point marg nagar"""
)
_LEADING_TYPE = _any_of(
    r"""rue avenue av\.? avda\.? avenida boulevard bd chemin allée impasse quai place route via viale
    vicolo piazza corso largo strada calle c/ carrer carrera paseo plaza camino rua travessa praça
    alameda estrada rodovia ul\. ulica al\. aleja jalan jl\. ул\. улица náměstí trg"""
)
_TRAILING_TYPE = _any_of(
    r"""stra(?:ß|ss)e str\.? weg gasse platz allee damm ufer graben straat laan plein gracht kade dijk
    vej gade stræde gatan gata vägen väg veien vegen vei katu tie kuja utca útja út (?<=\s)u\. tér körút
    rakpart cesta ulica sokak sokağı caddesi cad\. sk\. stræti braut vegur põik"""
)
_HOUSE = r"\d{1,6}(?:[A-Za-z]\b|[-/]\d{1,4}\b)?"
_CAPITALISED = r"\p{Lu}[\p{L}\p{M}'-]{0,30}+"
_NAME = rf"(?:{_CAPITALISED}\.?|\d{{1,3}}(?:st|nd|rd|th))"
_LINK = _any_of(
    "de del della dei di da do dos das du des la le las los el van der den am an im y e"
)
_NAMES = rf"(?:(?:{_LINK} |[dl]'){{0,2}}{_CAPITALISED}\.?)(?: (?:{_LINK} |[dl]'){{0,2}}{_CAPITALISED}){{0,4}}"
_UNIT = (
    r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|fl|room|building|bldg|block|piso|apto|box)"
    r"\.? ?#?(?:\d{1,5}[A-Za-z]?|[A-Z]\d{0,4})|#\d{1,5}[A-Za-z]?|(?i:\d{1,2}(?:st|nd|rd|th) floor))\b"
)
_START = r"(?<![\w$€£#:/.-])(?<!\d,)"
_STREETS = [
    rf"{_HOUSE},? (?:{_NAME} ){{1,4}}(?=\p{{Lu}})(?i:{_SURE_TYPE}|{_OTHER_TYPE})\b(?: [NS]?[EW]?\b(?<! ))?",
    rf"{_HOUSE} (?P<lower>(?:[\p{{L}}'.]{{1,20}} |\d{{1,3}}(?:st|nd|rd|th) ){{1,3}}?)"
    rf"(?i:{_SURE_TYPE}|(?P<weak>drive|court|place|way|close|square|circle))\b(?!-)",
    rf"{_HOUSE},? (?i:{_LEADING_TYPE})(?<! via| place| route) {_NAMES}(?: {_HOUSE}\b)?",
    rf"{_HOUSE},? (?i:rue|chemin|allée|impasse|calle|rua) (?:{_LINK} |[dl]'){{0,2}}[\p{{L}}-]{{3,30}}",
    rf"(?i:{_LEADING_TYPE})(?<!via|(?i:place|route)) {_NAMES},? (?:n[º°o]\.? ?)?{_HOUSE}\b",
    rf"(?:{_CAPITALISED} ){{0,2}}(?P<joined>\p{{L}}[\p{{L}}-]{{2,30}}? ?(?i:{_TRAILING_TYPE})) (?:No:? ?)?{_HOUSE}\b",
    rf"(?:{_CAPITALISED} ){{1,3}}(?i:street|road|avenue) \d{{1,3}}\b(?![ :](?:\d|\p{{Ll}}))",
    r"(?i:p\.? ?o\.? box|post office box|postfach|postbus|private bag) \d{1,6}\b",
    r"(?i:(?:(?:psc|unit|cmr) \d{1,5},? box \d{1,5}|us(?:s|ns|nv|cgc) \w{2,20})[,\s]{1,3}[adf]po,? a[aep] \d{5})",
    rf"(?:{_HOUSE} {_NAMES}(?: {_HOUSE})?|{_NAMES} {_HOUSE}\.?(?: {_NAMES})?)(?=,?\s{{1,3}}>?(?i:apt|suite|apartment|flat)\.? #?\d)",
    rf"(?P<foreign>{_NAMES}) {_HOUSE}(?=(?:, |,?\n)(?:\d{{4,5}}|\d{{3}} \d\d|\d\d-\d{{3}}) \p{{Lu}})",
    rf"{_HOUSE} (?P<foreign>{_NAMES}(?: \p{{Ll}}{{1,6}}\.?)?) {_HOUSE}(?=\.?(?:,?\n|, \p{{Lu}}|\Z| (?i:st\b)))",
    rf"{_HOUSE} (?P<anchored>(?:\p{{L}}{{1,30}}\.? ){{1,5}})(?:{_HOUSE}\.? )?(?=\s{{0,2}}(?i:apt|suite)\.? #?\d)",
    rf"(?P<foreign>{_NAMES}) {_HOUSE}(?= St\b)",
    rf"{_HOUSE} {_NAMES}(?=,\s(?:{_CAPITALISED} ?){{1,3}},? [A-Z]{{2}} \d{{5}}\b)",
    r"(?i:apt|apartment|suite)\.? #?\d{1,5}[A-Za-z]?\b",
    r"[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b(?<![GMT]B)|[A-Z]\d[A-Z] \d[A-Z]\d\b",
]
_STREET_PATTERNS = [regex.compile(rf"{_START}(?:{street})") for street in _STREETS]
_UNSPACED = regex.compile(
    r"〒 ?\d{3}-\d{4}|\p{Han}{1,12}\d{1,3}(?:丁目\d{1,3}(?:[-番]\d{1,3}号?)?|-\d{1,3}-\d{1,3})"
    r"|\p{Han}{2,16}[路街道巷]\d{1,5}号|\p{Hangul}{2,10}[로길] \d{1,4}\b"
)
_DIGIT = regex.compile(r"\d")
_BEFORE = regex.compile(rf"(?r){_START}(?:{_UNIT},? |\d{{1,6}} ){{1,2}}")
_PART = regex.compile(
    rf"(?:\.?,? {{1,2}}|\.?,?(?:\r?\n[ >,]{{0,3}}){{1,2}}|,)(?:(?P<unit>{_UNIT})"
    rf"|(?P<postcode>(?:{POSTCODE})(?![\w%]|[-:.,/]\d| \d{{3}}))|(?P<word>\(?\p{{L}}[\p{{L}}\p{{M}}'-]{{0,30}}+\)?)(?![:@\w]))"
)
_CUE = regex.compile(
    r"(?i)\b(?:address(?:es)?(?: [\p{L}']{1,12}){0,5}?(?: is| to| as|[*\"']{0,2} ?[:=?])"
    r"|(?:li(?:ve[sd]?|ving)|resid(?:es?|ing)|located|based|arrived?|staying|meet me) (?:at|on|in)"
    r"|(?:ship|sen[dt]|deliver|mail|mov|post)\w{0,4}(?: \p{L}{1,10}){0,3}? to"
    r"|(?:pick|drop)\w{0,3} \w{1,4} (?:up|off) (?:at|from)|adresse|dirección)[\s:*\"']{1,5}"
)
_ANNOUNCED = regex.compile(
    rf"(?:{_HOUSE},? ){{1,2}}{_NAMES}(?: {_HOUSE}\b)?|{_NAMES},? {_HOUSE}\b(?![:.,]\d)"
)
_CORNER = regex.compile(
    rf"\b(?:the )?corner of (?:\d{{1,6}} ){{0,2}}{_NAMES}[^\n,;?!]{{0,30}}? and (?:\d{{1,6}} ){{0,2}}{_NAMES}(?: {_HOUSE}\b)?"
)
_MEASURES = frozenset(
    """minute minutes min mins hour hours day days mile miles km block blocks lane way star people
    year years pm month week weeks different""".split()
)
_MOST_PARTS = 12


def find(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    if len(text) < 6 or not _DIGIT.search(text):
        return
    spans = [
        found.span()
        for pattern in _STREET_PATTERNS
        for found in pattern.finditer(text)
        if _is_street(found, lexicon)
    ]
    spans += [found.span() for found in _CORNER.finditer(text) if _DIGIT.search(found[0])]
    if not text.isascii():
        spans += [found.span() for found in _UNSPACED.finditer(text)]
    for start, end in spans:
        before = _BEFORE.match(text, max(start - 40, 0), start)
        start = before.start() if before else start
        yield Finding("ADDRESS", start, _end(text, start, end, lexicon))
    for cue in _CUE.finditer(text):
        if announced := announced_end(text, cue.end(), lexicon):
            yield Finding("ADDRESS", cue.end(), announced)


def announced_end(text: str, start: int, lexicon: Lexicon) -> int | None:
    """After a cue, names and a house number are enough, whatever the language."""
    found = _ANNOUNCED.match(text, start)
    words = regex.findall(r"\p{L}{3,}", found[0]) if found else []
    if not found or not words or any(word.lower() in word_lists.NEVER_NAMES for word in words[:1]):
        return None
    end = _end(text, *found.span(), lexicon)
    is_year = regex.search(r" (?:19|20)\d\d\Z|\A(?:19|20)\d\d ", found[0])
    is_thing = all(lexicon.is_usual(word) for word in words) and not found[0][0].isdigit()
    return None if (is_year or is_thing) and end == found.end() else end


def _is_street(found: "regex.Match[str]", lexicon: Lexicon) -> bool:
    groups = found.groupdict()
    if anchored := groups.get("anchored"):
        words = [word for word in anchored.lower().split() if len(word) > 1]
        return word_lists.FUNCTION_WORDS.isdisjoint(words) and not all(map(lexicon.is_usual, words))
    if groups.get("lower"):
        words = groups["lower"].lower().split()
        if any(word in word_lists.FUNCTION_WORDS or word in _MEASURES for word in words):
            return False
        return not groups["weak"] or not all(map(lexicon.is_usual, filter(str.isalpha, words)))
    if name := groups.get("joined") or groups.get("foreign"):
        is_date = groups.get("foreign") and regex.search(r" (?:19|20)\d\d\Z", found[0])
        return not is_date and not all(_is_english(word, lexicon) for word in name.split())
    return True


def _is_english(word: str, lexicon: Lexicon) -> bool:
    return lexicon.standing(word) in (Standing.ORDINARY, Standing.RARELY_NAME)


def _end(text: str, start: int, street_end: int, lexicon: Lexicon) -> int:
    """Take in the unit, town, postcode and country that follow a street."""
    end = position = street_end
    has_postcode, is_lower = False, text[start:street_end].islower()
    for _ in range(_MOST_PARTS):
        part = _PART.match(text, position)
        if not part or (part["word"] and not _may_be_a_place(part, has_postcode, lexicon)):
            break
        position = part.end()

        has_postcode = has_postcode or bool(part["postcode"])
        word = (part["word"] or "X").strip("()")
        is_town = not _is_english(word, lexicon) or ("\n" not in part[0] and word[0].isupper())
        if not part["word"] or (is_town and (word[0].isupper() or is_lower)):
            end = position
    return end


def _may_be_a_place(part: "regex.Match[str]", has_postcode: bool, lexicon: Lexicon) -> bool:
    word = part["word"].strip("()")
    if part[0].startswith(". ") or (
        has_postcode and "\n" in part[0] and _is_english(word, lexicon)
    ):
        return False
    if word.isupper() and len(word) in (2, 3):
        return True
    if word.lower() in word_lists.NEVER_NAMES or word.lower().startswith("i'"):
        return False
    return not word.islower() or not _is_english(word, lexicon) or word in ("new", "north", "south")
