"""What a value must look like to be taken for the one that a cue announces."""

import regex

from curation.redaction.vocabulary.lexicon import Lexicon, WordKind

_MONTH = (
    r"(?:jan|feb|fév|m[aä]r|a[pbv]r|ma[yi]|ju[nil]|aug|ago|aoû|sep|o[ck]t|nov|d[eéi][cz]|ene)"
    r"\p{L}{0,7}\.?"
)
_DAY = (
    r"(?:\d{1,2}(?:st|nd|rd|th|er|\.)?"
    r"|(?:twenty[ -]|thirty[ -])?(?:first|second|third|[efnst][a-z]{2,8}th))"
)
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]{5,15}Z?)?|\d\d?[-/. ]\d\d?[-/. ](?:\d{4}|\d\d)"
    rf"|{_DAY}[ -]?(?:of |de )?{_MONTH}(?:[ ,-]{{0,2}}(?:de )?(?:\d{{4}}|'?\d\d\b))?"
    rf"|{_MONTH} (?:the )?{_DAY}(?!\d)(?:,? (?:of )?(?:\d{{4}}|'?\d\d\b))?"
    rf"|{_MONTH},? (?:of )?\d{{4}}"
    r"|\d{8}|\d\d?/\d\d?|(?:19|20)\d\d"
)
POSTCODE = (
    r"(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)|[A-Z]\d\d [A-Z\d]{4}"
    r"|\d{4} ?[A-Z]{2}\b|\d{5}-\d{3,4}|\d{2,4}-\d{3,4}|\d{3} \d\d|\d{4,6}"
)
SPELT_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double)"
_SHAPES = {
    "email": r"[^\s@\"'<>(),;:]{1,64}@[\w.-]{0,80}\w",
    "password": r"(?<=\")[^\"\n]{3,100}(?=\")|(?<=')[^'\n]{3,100}(?=')|(?<=`)[^`\n]{3,100}(?=`)"
    r"|(?<==)[^\s\"'`;&]{1,200}(?=[;&][A-Za-z_ ]{2,30}=)|[^\s\"'`]{2,200}[^\s\"'`.,;:)?]",
    "key": r"(?:(?i:bearer|basic|token) )?\K[\w+/=.~:-]{7,4000}[\w=]",
    "pin": r"\d(?:[ -]?\d){2,9}|(?=[A-Z]{0,9}\d)[A-Z\d]{4,10}(?:-[A-Z\d]{3,6}){0,4}"
    rf"|(?i:{SPELT_DIGIT}(?:[ ,-]{{1,2}}{SPELT_DIGIT}){{2,9}})",
    "date": rf"(?i:{_DATE})",
    "card": r"\d(?:[ .-]?[\d*xX]){11,18}",
    "last four": r"\d{4}",
    "number": r"[A-Z]{2}\d\d [A-Z]{3}\b(?! ?\w*\d)"
    r"|(?:[A-Z]{1,4} (?=\d{2}))?(?=[\w./-]{0,24}\d)[^\W_]{1,34}"
    r"(?:[./_-][^\W_]{1,14}|(?<!\d{7}) \d{2,8}(?![^\W_]|[:%])"
    r"|(?<!\d{7}) [A-Z]{2,4}\d*(?= ?\d)){0,8}(?: [A-D]\b(?! \p{Ll})|\([\dA]\))?",
    "phone": r"[+(]{0,2}\d(?:[ ()./-]{0,3}\d){5,16}(?: ?(?:x|ext\.?) ?\d{1,6})?",
    "user": r"@?\w[\w.|:@-]{0,80}\w",
    "ip": r"\d{1,3}(?:\.\d{1,3}){3}",
    "postcode": POSTCODE,
}
_PATTERNS = {
    shape: regex.compile(rf"(?:{pattern})(?![^\W_])") for shape, pattern in _SHAPES.items()
}
_PLAIN_FIGURE = regex.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|\d+\.\d\d|\d+-\p{L}{3,}")
# Code and templates that stand where a secret would: os.environ["KEY"], ${KEY}, YOUR_API_KEY.
_STAND_IN = regex.compile(
    r"[\w.]+[(\[].*|[$%]?[{<\[(].*|\$[A-Z_]+|[*•xX._-]+|[A-Z]+(?:_[A-Z]+)+"
    r"|(?i:your[_-].*|https?:.*)"
    r"|(?:self|this|os|args|config|settings|process|request|req|user)\.[\w.]+|[a-z]+(?:_[a-z]+)+"
)


def value_at(shape: str, text: str, start: int, lexicon: Lexicon) -> tuple[int, int] | None:
    """The span of a value of this shape that begins at `start`."""
    match = _PATTERNS[shape].match(text, start) if shape in _PATTERNS else None
    return match.span() if match and _is_plausible(shape, match[0], lexicon) else None


def is_stand_in(value: str) -> bool:
    return bool(_STAND_IN.fullmatch(value))


def is_plain_word(value: str, lexicon: Lexicon) -> bool:
    """Whether this is made of ordinary words alone, such as "case-sensitive"."""
    words = regex.split(r"[-/']", value.rstrip("!*"))
    plain = (WordKind.ORDINARY, WordKind.RARELY_NAME)
    return all(
        word.isalpha() and (len(word) < 3 or lexicon.kind_of(word) in plain) for word in words
    )


def _is_plausible(shape: str, value: str, lexicon: Lexicon) -> bool:
    digits = sum(character.isdigit() for character in value)
    if shape == "number":
        is_plate = digits == 2 and value.isupper() and " " in value
        return (digits >= 3 or is_plate) and len(value) >= 4 and not _PLAIN_FIGURE.fullmatch(value)
    if shape == "phone":
        return not _PLAIN_FIGURE.fullmatch(value)
    if shape == "key":
        is_random = digits > 0 or (len(value) >= 12 and not is_plain_word(value, lexicon))
        return is_random and not is_stand_in(value) and not _PLAIN_FIGURE.fullmatch(value)
    return shape != "password" or not is_stand_in(value)
