"""How streets with house numbers are written around the world."""

import regex

from curation.redaction.rules.value_shapes import POSTCODE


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
