"""Cards, bank accounts, national ids and phone numbers, told apart from other numbers."""

import re
from collections.abc import Iterator

import phonenumbers

from curation.redaction.findings import Finding
from curation.redaction.rules import checksums
from curation.redaction.rules.value_shapes import SPELT_DIGIT

_ENOUGH_DIGITS = re.compile(r"\d\d")
_GROUPED = re.compile(
    r"(?<![A-Za-z0-9])(?<!\d[.,])(?<![A-Za-z0-9]-)(?:\(?\+ ?)?\(?\d(?:(?:[ .-]|\) ?-?| ?\(| - "
    r"|/)?\d){6,40}"
    r"(?P<extension> ?(?:x|ext\.?|extension) ?\d{1,6})?(?![A-Za-z0-9]|-[A-Za-z0-9]*\d|[:,]\d\d\b)"
)
_CARD = re.compile(
    r"(?<![A-Za-z0-9])(?<!\d\.)(?<![A-Za-z0-9]-)(?:\d{4}([ .-])\d{4}\1\d{4}\1\d{4}(?:\1\d{3}\b)?"
    r"|3\d{3}([ -])\d{6}\2\d{4,5}|[2-6]\d{15}|3\d{13,14}|4\d{12}|[456]\d{18}|(?:1800|2131)\d{11})"
    r"(?![A-Za-z0-9]|-\w)"
)
_WRAPPED_CARD = re.compile(r"(?<![\w.-])\d{4}(?:(?:[ -]| ?\r?\n)\d{4}){3}(?![\w-])")
_SORT_CODE_AND_ACCOUNT = re.compile(r"(?<![\w.-])(\d\d-\d\d-\d\d)[ ,/]{1,3}(\d{8})(?![\w-])")
_IBAN = re.compile(
    r"(?<![\w-])[A-Za-z]{2}\d\d(?:[A-Za-z0-9]{11,30}"
    r"|(?:[ -][A-Za-z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)\b"
)
# A United States SSN, a Brazilian CPF, a Chilean RUT, a Swiss AHV, a Chinese resident number,
# an Emirates ID, a Mexican CURP or RFC, and a French social security number.
_PLAIN_ID = re.compile(
    r"(?<![\w.-])(?:\d{3}([ -])\d\d\1\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|\d\d?\.\d{3}\.\d{3}-[\dkK]"
    r"|756\.\d{4}\.\d{4}\.\d\d|[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]"
    r"|784-\d{4}-\d{7}-\d|[A-Z]{4}\d\d[01]\d[0-3]\d(?:[HM][A-Z]{5}\w\d|[A-Z][A-Z\d]{2})"
    r"|[12] \d\d [01]\d \d[\dAB] \d{3} \d{3} \d\d)(?![\w-]| \d)"
)
_CHECKED_ID = re.compile(
    r"(?<![\w-])(?:[XYZ]?\d{7,8}-?[A-Z]|\d{6}[-+A]\d{3}[\dA-Y]|\d{6}-\d{7}|\d{8}-\d{4}"
    r"|[STFGM]\d{7}[A-Z]"
    r"|[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|[A-Z]{5}\d{4}[A-Z]|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"
    r"|[A-Z9]{5}\d{6}[A-Z9]{2}\w{3}|\d{8}[A-Z]\d{3}|\d{4} \d{4} \d{4}(?! \d))(?![\w-])"
)
_OF_A_THING = re.compile(
    r"(?i)(?:\b(?:order|invoice|tracking|ticket|case|ref|reference|confirmation|booking|reservation"
    r"|sku|isbn(?:-1[03])?|ean|upc|item|product|part|serial|transaction|trace|flight|version|model"
    r"|shipment|parcel|receipt|doi|timestamp|fedex|ups|usps|dhl|population|revenue|total|balance"
    r"|amount|reading|ndc"
    r"|message id)s?(?:[ _-]?(?:number|no\.?|id|code))?(?: is| was)?"
    r"[ :=#*\"']{0,5}|[$€£¥] ?)\Z"
)
_OF_A_CALL = re.compile(
    r"(?i)(?:\b(?:(?:tele|cell)?phone|whatsapp|mobile|cell|fax|tel|landline|hotline|handy|anrufen"
    r"|(?:my|his|her|new|home|work) number|appele[rz]|llama\w*)\b[^\d\n.]{0,30}\.? ?"
    r"|\b(?:call(?:ed|ing|back)?|ring|dial|text|sms|contact|desk|office|home)(?: me| us| him"
    r"| her)?:? "
    r"|\b(?:call|ring|text|sms|reach|contact|messag)[^\d\n.]{0,30}\b(?:at|on|via|to|from)"
    r"(?: my \w+| this number)?:? |(?:电话|手机|電話)[^\d\n]{0,6})\Z"
)
_SPELT_DIGITS = re.compile(rf"(?i)\b(?:{SPELT_DIGIT}\b[ ,-]{{0,2}}){{7,19}}\b(?<![ ,-])")
_AFTER_A_CARD = re.compile(r"[ ,|]{1,3}[01]\d/(?:20)?\d\d[ ,|]{1,3}(\d{3,4})\b")
_OF_A_LINE = re.compile(r"(?i)[ (-]{1,2}(?:office|fax|mobile|cell|home|work)\b")
_OF_AN_AMOUNT = re.compile(
    r"(?i) ?(?:[$€£%]|(?:usd|eur|gbp|kr|dollars|euros|bytes|people|km|ms)\b)"
)
_DATE_OR_FIGURE = re.compile(
    r"(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d(?:\D.*)?"
    r"|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)?\d\d(?:\D.*)?"
    r"|\(?(?:1\d|20)\d\d\)?(?:\D{1,3}(?:1\d|20)\d\d)+"
    r"|[+(]?\d+\.\d+(?:[ (/-]+[\d.]+)*|\d{1,3}(?:\.\d{1,3}){3}"
    r"|\d{1,3}(?:[ .]000)+|[1-9](?: \d{3}){3}|\d{5}-\d{4}|(?:\d[ -]){3}.*"
)
_NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-]?)?(?:\(\d{3}\) ?-?|\d{3}[ .-])\d{3}[ .-]\d{4}")
_NORTH_AMERICAN_INSIDE = re.compile(
    r"(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?![\d]|-\d)"
)
_TOUCHING_A_WORD = re.compile(
    r"(?<![A-Za-z0-9_-])(?P<before>[A-Za-z]{1,20}+-?)?"
    r"(?P<number>(?<!\d[.,])[+(]{0,2}\d(?:[ ().-]{0,2}\d){6,22}+)"
    r"(?P<after>-?[A-Za-z]{1,20}+)?(?(before)|(?(after)|(?!)))"
)
_CAPITALS_OF_A_CUE = re.compile(
    r"TEL|PH(?:ONE)?|MOB(?:ILE)?|CELL|FAX|CALL|SMS|CC|CARD|VISA|EXP|SSN"
)
# What follows in a hash, but not in "exp12/28" or "cvv123".
_IN_A_CODE = re.compile(r"[_-]?\d+[A-Za-z]|[_-]?\d{5}")
_TRUNK_REGIONS = ("GB", "DE", "FR", "AU", "IN", "NL", "JP", "ZA", "NG")


def is_of_a_thing(text: str, start: int) -> bool:
    """Whether the words before a number call it an order, a ticket or a sum."""
    return bool(_OF_A_THING.search(text, max(start - 40, 0), start))


def find(text: str) -> Iterator[Finding]:
    if len(text) > 26:
        spelt = _SPELT_DIGITS.finditer(text)
        yield from (
            Finding("PHONE", *at.span())
            for at in spelt
            if "two three four" not in at[0].replace(",", "")
        )
    if len(text) < 7 or not _ENOUGH_DIGITS.search(text):
        return
    yield from _cards(text)
    yield from _ibans(text)
    for found in _SORT_CODE_AND_ACCOUNT.finditer(text):
        yield from (Finding("ACCOUNT", *found.span(group)) for group in (1, 2))
    yield from _national_ids(text)
    yield from _phones(text)
    yield from _touching_a_word(text)


def is_dialled_number(digits: str) -> bool:
    """Whether digits are a valid phone number: North American, or with a trunk or country code."""
    if digits[0] == "0":
        return _is_dialled_somewhere(digits)
    written = f"+1{digits}" if len(digits) == 10 else f"+{digits}"
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(written))
    except phonenumbers.NumberParseException:
        return False


def _touching_a_word(text: str) -> Iterator[Finding]:
    """Find numbers that are joined to a word with no space. Codes and hashes are skipped."""
    for found in _TOUCHING_A_WORD.finditer(text):
        words = [word.strip("-") for word in (found["before"], found["after"]) if word]
        if not all(map(_is_a_word, words)) or _IN_A_CODE.match(text, found.end()):
            continue
        start, end = found.span("number")
        lead = text[max(start - 50, 0) : start].removesuffix("-") + " " * bool(found["before"])
        spaced = f"{lead}{found['number']} {text[end : end + 20].lstrip('- ')}"
        for kind, first, last in (*_cards(spaced), *_phones(spaced), *_national_ids(spaced)):
            if len(lead) <= first < len(lead) + end - start:
                shift = start - len(lead)
                yield Finding(kind, first + shift, min(last + shift, end))


def _is_a_word(word: str) -> bool:
    if word.isupper():
        return bool(_CAPITALS_OF_A_CUE.fullmatch(word))
    is_hexadecimal = not word.lower().strip("abcdef") and word.lower() != "cc"
    return len(word) > 1 and word[1:].islower() and not is_hexadecimal


def _cards(text: str) -> Iterator[Finding]:
    for found in _CARD.finditer(text):
        # A mistyped number in a card's grouping is still nearly the card's number.
        is_grouped = not found[0].isdigit() and not _DATE_OR_FIGURE.fullmatch(found[0])
        is_grouped = is_grouped and not text.endswith("_", 0, found.start())
        if not is_of_a_thing(text, found.start()) and (is_grouped or checksums.is_card(found[0])):
            yield Finding("CARD", *found.span())
            if code := _AFTER_A_CARD.match(text, found.end()):
                yield Finding("SECRET", *code.span(1))
    for found in _WRAPPED_CARD.finditer(text) if "\n" in text else ():
        if found[0].count("\n") == 1 and checksums.is_card(re.sub(r"\D", "", found[0])):
            yield Finding("CARD", *found.span())


def _national_ids(text: str) -> Iterator[Finding]:
    for found in (*_PLAIN_ID.finditer(text), *_CHECKED_ID.finditer(text)):
        if not is_of_a_thing(text, found.start()) and (
            found.re is _PLAIN_ID or checksums.is_national_id(found[0])
        ):
            yield Finding("ID", *found.span())


def _ibans(text: str) -> Iterator[Finding]:
    for found in _IBAN.finditer(text):
        # The pattern may have taken in a short word that follows the number.
        cuts = [gap.start() for gap in re.finditer(r" |\Z", found[0]) if gap.start() >= 15]
        if found[0][:2].upper() in phonenumbers.SUPPORTED_REGIONS:
            valid = [cut for cut in cuts if checksums.is_iban(found[0][:cut])]
            is_mistyped = found[0].isupper() and re.fullmatch(r"\w{4}( \d{4}){3,}( \d+)?", found[0])
            if valid or is_mistyped:
                yield Finding("ACCOUNT", found.start(), found.start() + max(valid or cuts))


def _phones(text: str) -> Iterator[Finding]:
    for found in (*_GROUPED.finditer(text), *_NORTH_AMERICAN_INSIDE.finditer(text)):
        start = found.start() + (found[0].count("(") > found[0].count(")"))
        number = text[start : found.end() - len(found.groupdict().get("extension") or "")]
        if is_of_a_thing(text, start) or _OF_AN_AMOUNT.match(text, found.end()):
            continue
        is_cued = _OF_A_CALL.search(text, max(start - 50, 0), start) or _OF_A_LINE.match(
            text, found.end()
        )
        is_plain = "+" in number or _NORTH_AMERICAN.fullmatch(number)
        if not is_plain and text.endswith("_", 0, start):
            continue
        if _is_phone(number, bool(is_cued)):
            yield Finding("PHONE", start, found.end())
        elif sum(map(str.isdigit, number)) > 15:
            yield from _phones_in_a_row(number, start)


def _phones_in_a_row(digits: str, offset: int) -> Iterator[Finding]:
    if digits[0] in "+0" and " " in digits and not _DATE_OR_FIGURE.fullmatch(digits):
        for region in _TRUNK_REGIONS:
            for found in phonenumbers.PhoneNumberMatcher(digits, region):
                yield Finding("PHONE", offset + found.start, offset + found.end)


def _is_phone(number: str, is_cued: bool) -> bool:
    groups = re.findall(r"\d+", number)
    digits = "".join(groups)
    if len(digits) > 15:
        return False
    if "+" in number:
        return len(digits) >= 8 and (len(groups) != 2 or "." not in number or len(groups[1]) > 7)
    if _DATE_OR_FIGURE.fullmatch(number):
        return False
    if is_cued or _NORTH_AMERICAN.fullmatch(number):
        return True
    if any(len(group) == 1 for group in groups[1:]) or digits in "01234567890":
        return False
    if len(groups) == 1:
        return digits[0] == "0" and len(digits) >= 10 and _is_dialled_somewhere(digits)
    if digits[0] == "0" or number[0] == "(":
        return len(digits) >= 9 - (number[0] == "(") and len(groups[0]) > 1 and len(set(digits)) > 2
    is_sum = " - " in number or "(" in number or "/" in number or "." in number
    has_long_group = sum(len(group) >= 3 for group in groups) >= 2 - (len(groups) == 4)
    return (
        9 <= len(digits) <= 12
        and has_long_group
        and not is_sum
        and (" " in number or (len(groups) > 2 and max(map(len, groups)) <= 4))
    )


def _is_dialled_somewhere(digits: str) -> bool:
    return any(
        phonenumbers.PhoneNumberMatcher(digits, region).has_next() for region in _TRUNK_REGIONS
    )
