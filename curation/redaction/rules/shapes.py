"""Finds values by their format alone: email addresses, IP addresses and handles."""

import ipaddress
import re
from collections.abc import Iterator

import regex

from curation.redaction.findings import Coverage, Finding
from curation.redaction.rules.value_shapes import is_plain_word
from curation.redaction.vocabulary.lexicon import Lexicon, WordKind

_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"
_EMAIL = regex.compile(
    rf"(?<=(?P<mailbox>(?:{_LETTER}|_)(?:{_LETTER}|[_.%+*-]|(?<=\b\p{{L}})'){{0,127}}) ?)@"
    rf"(?P<domain> ?(?:(?:{_LETTER}|-){{1,63}}\.){{1,8}}[\p{{Latin}}\p{{Cyrillic}}]{{2,24}}"
    r"|(?:gmail|hotmail|yahoo|outlook|icloud)\b)"
)
_AT, _DOT = r" ?[\[({]at[\])}] ?", r"(?: ?[\[({]dot[\])}] ?| dot )"
_ENDING = r"(?:com|org|net|edu|gov|io|co|uk|de|fr|es|it|nl|in|ca|au|me|info)"
_MAILBOX = rf"\b[\w.+-]{{1,64}}(?:(?:{_DOT}| underscore | dash )[\w-]{{1,30}}){{0,3}}"
_SPOKEN_EMAIL = re.compile(
    rf"(?i){_MAILBOX}(?:{_AT}(?:[\w-]{{1,40}}(?:{_DOT}|\.)){{1,3}}[a-z]{{2,10}}"
    rf"|(?: at |@)(?:[\w-]{{1,40}}{_DOT}){{1,3}}{_ENDING}"
    r"| at (?:gmail|hotmail|yahoo|outlook|icloud|protonmail)\.com)\b"
)
_SPOKEN_HINT = re.compile(r"(?i)[\[({]at[\])}]|\bdot\b| at (?:gmail|hotmail|yahoo|outl|iclo|proto)")
_FILE_ENDINGS = ("png", "jpg", "jpeg", "svg", "webp", "gif")

_DOTTED = r"(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
_IPV4 = re.compile(rf"(?<![\w.]){_DOTTED}")
_IPV6 = re.compile(
    r"(?:(?<![\w:])|(?<=[g-zG-Z]:))(?:[0-9a-fA-F]{0,4}:){2,7}"
    rf"(?:{_DOTTED}|[0-9a-fA-F]{{1,4}}(?![\w:]))"
)
UUID = re.compile(r"(?i)(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?![0-9a-f])")
_HARDWARE_ADDRESS = re.compile(r"(?i)(?:[0-9a-f]{2}:){5}[0-9a-f]{2}")
_OF_A_VERSION = re.compile(r"(?i)(?:version|ver\.?|release|build|section|firmware|==)[ :]{0,2}\Z")

_HANDLE = re.compile(r"(?<![\w@/.\ufffc])@([A-Za-z][\w.-]{1,30}\w)(?![\w(/-]|\.\w)")
_HOME = re.compile(
    r"(?i)(?:(?<![\w.])/home/|(?-i:/Users/)|:\\{1,2}Users\\{1,2}|linkedin\.com/in/|\bt\.me/"
    r"|\b(?:twitter|x|instagram|facebook|tiktok)\.com/@?|://(?=[\w.-]{1,40}:[^\s/]{1,200}@))"
    r"([\w.-]{1,60}\w)"
)
# Where commands and servers' logs put an account, and handles after the name of their network.
_ACCOUNT = re.compile(
    r"\b(?:ssh|scp|sftp|rsync) [^\n@]{0,60}?(?<= )([a-z][\w.-]{1,30})@"
    r"|(?<![\w\\])[A-Z]{3,15}\\(?![nrt])([a-z][\w.]{1,30}\w)(?![\w\\])"
    r"|\blogin ([\w.-]{2,32}) password \S"
    r"|--user(?:name)?[ =]([A-Za-z][\w.-]{1,30}\w)(?![\w@])"
    r"|(?:(?:password|publickey) for(?: invalid user)?|[Ii]nvalid user) ([\w.-]{2,32}) from\b"
    r"|session (?:opened|closed) for user ([\w.-]{2,32})| - ([A-Za-z][\w.-]{1,30}) \[\d\d/\w{3}/"
    r"|\b(?i:discord|insta(?:gram)?|telegram|snapchat|skype|twitter|tiktok)(?: is|[,:])? "
    r"([A-Za-z]{2,30}+(?:[._#\d]\w{1,20}){1,3}+)(?<!\.com)(?![@/])"
)
_IDENTIFIER = re.compile(
    r"(?<![^\W_])(?=([^\W\d_]{2,20})[._-]([^\W\d_]{2,20})([._-]?\d{1,6})?(?![^\W_]))"
)
_MACHINES_ACCOUNTS = ("ubuntu", "ec2-user", "git", "jenkins", "postgres", "www-data")
_CAMEL_NAME = re.compile(r"\b([A-Z][a-z]{2,15})([A-Z][a-z]{2,20})(\d{1,6})?\b")


def find(text: str, lexicon: Lexicon, *, is_id: bool) -> Iterator[Finding]:
    if len(text) < 5:
        return
    yield from emails(text)
    yield from _ip_addresses(text)
    yield from _user_names(text, lexicon)
    yield from _names_as_identifiers(text, lexicon, is_id)


def without_cut_uuids(text: str, findings: list[Finding]) -> list[Finding]:
    """Adjust findings so that none splits a UUID, part of which may look like a card number."""
    uuids = [Finding("", *at.span()) for at in UUID.finditer(text)] if findings else []
    if not uuids:
        return findings
    inside, ends = Coverage(len(text), uuids), {start: end for _, start, end in uuids}
    settled: list[Finding] = []
    for kind, start, end in findings:
        if start in ends and kind in ("ID", "ACCOUNT", "SECRET", "USERNAME"):
            end = max(end, ends[start])
        is_cut = any(0 < at < len(text) and inside.covers(at - 1, at + 1) for at in (start, end))
        whole = Finding(kind, start, end)
        settled += inside.outside(whole, text) if is_cut else [whole]
    return settled


def emails(text: str) -> Iterator[Finding]:
    if "@" in text:
        for found in _EMAIL.finditer(text):
            mailbox, domain = found["mailbox"], found["domain"]
            is_mention = found.end("mailbox") < found.start() and domain[0] != " "
            if mailbox != "git" and not is_mention and not domain.endswith(_FILE_ENDINGS):
                yield Finding("EMAIL", found.start("mailbox"), found.end())
    if _SPOKEN_HINT.search(text):
        yield from (Finding("EMAIL", *found.span()) for found in _SPOKEN_EMAIL.finditer(text))


def _ip_addresses(text: str) -> Iterator[Finding]:
    dotted = _IPV4.finditer(text) if "." in text else ()
    for found in (*dotted, *(_IPV6.finditer(text) if ":" in text else ())):
        is_version = _OF_A_VERSION.search(text, max(found.start() - 12, 0), found.start())
        if _HARDWARE_ADDRESS.fullmatch(found[0]) or (not is_version and _is_a_host(found[0])):
            yield Finding("IP", *found.span())


def _is_a_host(written: str) -> bool:
    try:
        address = ipaddress.ip_address(written)
    except ValueError:
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    # Python's slices, such as `[1::2]`, are valid short addresses.
    is_slice = address.version == 6 and len(written) < 7
    is_network = written.startswith("255.") or written.endswith(".0.0")
    return not (address.is_loopback or is_network or is_slice)


def _user_names(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    for found in _HANDLE.finditer(text) if "@" in text else ():
        words = re.findall(r"[A-Z]?[a-z]+|[^a-z._-]+", found[1])
        is_file = found[1].endswith((".json", ".txt", ".csv", ".yaml", ".xml", *_FILE_ENDINGS))
        is_code = "{" in text[max(found.start() - 80, 0) : found.end() + 80]
        is_annotation = is_code and found[1].isalpha() and lexicon.is_misspelling(found[1])
        if not (is_file or is_annotation or all(_is_code_word(word, lexicon) for word in words)):
            yield Finding("USERNAME", *found.span())
    homes = _HOME.finditer(text) if "/" in text or "\\" in text else ()
    for found in (*homes, *_ACCOUNT.finditer(text)):
        group = found.lastindex or 0
        if not is_plain_word(found[group], lexicon) and found[group] not in _MACHINES_ACCOUNTS:
            yield Finding("USERNAME", *found.span(group))


def _is_code_word(word: str, lexicon: Lexicon) -> bool:
    return is_plain_word(word, lexicon) or word.endswith(("method", "class", "manager", "tools"))


def _names_as_identifiers(text: str, lexicon: Lexicon, is_id: bool) -> Iterator[Finding]:
    """A first name joined to a surname, as in mia_li_3668, jane.doe or AnnaKowalska."""
    for found in (*_IDENTIFIER.finditer(text), *_CAMEL_NAME.finditer(text)):
        given, family, number = found.groups()
        if not lexicon.is_given_name(given) or text.endswith(".", 0, found.start()):
            continue
        is_rare = lexicon.kind_of(family) is WordKind.UNKNOWN and len(family) > 4
        is_rare = (
            is_rare and lexicon.is_surely_given_name(given) and not lexicon.is_misspelling(family)
        )
        if not is_rare and not lexicon.is_family_name(family):
            continue
        sure_parts = is_rare + sum(
            lexicon.kind_of(part) is WordKind.NAME for part in (given, family)
        )
        is_hyphenated = text[found.end(1)] == "-" and not is_id and given.istitle()
        if sure_parts + bool(number) + is_id >= 2 and not is_hyphenated:
            yield Finding("USERNAME", found.start(), found.end(3 if number else 2))
