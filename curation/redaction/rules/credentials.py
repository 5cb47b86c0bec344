"""Finds keys and passwords by their format, or by their place in a command, URL or setting."""

import re
from collections.abc import Iterator

from curation.redaction.findings import Finding
from curation.redaction.rules.value_shapes import is_stand_in

_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|pk|rk)[-_](?=[\w-]{0,60}[\dA-Z])[\w-]{16,}|gh[pousr]_\w{20,}"
    r"|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}"
    r"|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|(?:hf|gsk|npm|whsec|shpat|r8)_[A-Za-z0-9]{20,}"
    r"|(?:xai|pplx|pypi)-[\w-]{30,}|SG\.[\w-]{16,80}\.[\w-]{16,}|\d{8,10}:AA[\w-]{30,}"
    r"|(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*)"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:[\s\\]*+[\w+/=:,][\w+/=:,-]*+(?=[\r\n\\]| -|\Z| [\w+/=]{16}))*+"
    r"(?:\s*-----END [A-Z ]{0,40}-----)?"
)
_IN_PLACE = re.compile(
    r"://[^\s/:@]{0,64}:([^\s/]{1,200})@"
    r"|\b(?:Bearer|Basic) ((?=[\w.+/~-]{0,60}\d)[\w.+/~=-]{11,}[\w=])"
    r"|[?&](?:key|sig|signature|code|auth)=([\w.+/~=%-]{12,})"
    r"|hooks\.slack\.com/services/([\w/]{20,})|/api/webhooks/\d{1,20}/([\w-]{20,})"
    r"| (?:-u|--user) [\"']?[\w.@-]{1,40}:([^\s\"']{3,})|_KEY=[\"']?([^\s\"']{8,})"
    r"|\b(?:mysql|mariadb)\w{0,8} [^\n]{0,80}?(?<= )-p[\"']?([^\s\"']{3,})"
    r"|\b(?:sshpass|login|mongosh|mongo) [^\n]{0,80}?(?<= )-p [\"']?([^\s\"']{3,})"
    r"|\bredis-cli [^\n]{0,80}?(?<= )-a [\"']?([^\s\"']{3,})|(?i:identified by) '([^'\n]{3,100})'"
    r"|\b(?:session|sid)=((?=[a-zA-Z]{0,20}\d)[A-Za-z0-9]{16,})\b"
    r"|\b(?i:login|creds|credentials)(?::| is| are) \S{1,80} / ((?=\S{0,30}\d)\S{5,60}[^\s.,])"
    r"|\b(?i:(?:seed|recovery) phrase|mnemonic)(?: is)?[\s:=\"']{1,4}"
    r"((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b"
    r"|\becho [\"']?([^\s\"']{3,100})[\"']? ?\| ?(?:sudo -S|[^\n|]{0,80}--password-stdin)"
    r"|(?<![\w-])pass[:=] ?[\"']?((?=[^\s\"']{0,40}[A-Za-z]\d|\S{0,40}\d[A-Za-z])[^\s\"']{6,})"
    r"|\b(?i:key)(?: is|:| =) [\"'`]?((?=[a-zA-Z]{0,20}\d)[A-Za-z0-9]{24,})\b"
)
# What an environment file sets such a variable to is the secret, even if it reads as words.
_VARIABLE = re.compile(
    r"(?:PASSWORD|PASSWD|_PASS|_PWD|SECRET|_TOKEN)=[\"']?"
    r"(?!(?i:your|true|false|none)|os\.|[$%{<*])([^\s\"';(\[]{4,500}+)(?![(\[])"
)
_MIXED_WORD = re.compile(
    r"(?<![^\s\"'])(?=\S{0,30}[a-z])(?=\S{0,30}\d)[A-Za-z\d!#$%&*^]{7,40}(?=[\"']?[.,]?(?:\s|\Z))"
)
_TRIED = re.compile(r"\b(?:from|to|tried|try|typed|entered|was|is) [\"']?\Z")
_AS_A_PASSWORD = re.compile(r"(?i)[\"']? (?:as|for|is|was) (?:my|the|a) (?:\w+ )?pass")
_OF_A_PASSWORD = re.compile(r"(?i)\b(?:pass(?:word|code|phrase)|locked out)\b")
_OF_A_PASSWORD_REACH = 50
_RANDOM = re.compile(r"(?<![\w+/=.,:-])[A-Za-z0-9][A-Za-z0-9+/]{31,87}={0,2}(?![\w+/=-])")
_CHANGE_OF_CASE = re.compile(r"[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]")


def find(text: str, *, is_id: bool) -> Iterator[Finding]:
    if len(text) < 12:
        return
    yield from (Finding("SECRET", *found.span()) for found in _KEY.finditer(text))
    for found in _IN_PLACE.finditer(text):
        if not is_stand_in(found[found.lastindex or 0]):
            yield Finding("SECRET", *found.span(found.lastindex or 0))
    if "=" in text:
        yield from (Finding("SECRET", *found.span(1)) for found in _VARIABLE.finditer(text))
    yield from _tried_passwords(text)
    if not is_id:
        yield from _random_strings(text)


def _tried_passwords(text: str) -> Iterator[Finding]:
    """A word mixed with digits, near talk of a password: "I changed it from X to Y"."""
    for found in _MIXED_WORD.finditer(text) if _OF_A_PASSWORD.search(text) else ():
        start, end = found.span()
        near = max(start - _OF_A_PASSWORD_REACH, 0), end + _OF_A_PASSWORD_REACH
        is_tried = _TRIED.search(text, near[0], start) and _OF_A_PASSWORD.search(text, *near)
        if is_tried or _AS_A_PASSWORD.match(text, end):
            yield Finding("SECRET", start, end)


def _random_strings(text: str) -> Iterator[Finding]:
    for found in _RANDOM.finditer(text):
        value = found[0]
        is_mixed = not value.islower() and not value.isupper() and re.search(r"\d", value)
        if is_mixed and len(_CHANGE_OF_CASE.findall(value)) >= len(value) / 4:
            yield Finding("SECRET", *found.span())
