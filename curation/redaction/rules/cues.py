"""The words that announce a personal value, as a JSON key, a label, a heading or a question."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from curation.redaction.rules import translations
from curation.redaction.rules.numbers import is_dialled_number, is_of_a_thing
from curation.redaction.rules.shapes import UUID
from curation.redaction.text.pieces import Piece

# This includes common typos of "number".
_NUMBER_WORD = r"numbers?|nu?[mbe]{1,4}r|numbe|num|no|nr"
_NUMBER = rf"(?:{_NUMBER_WORD}|id|code)"
PEOPLE = (
    r"customer|client|user|patient|passenger|guest|member|employee|contact|recipient|sender|owner"
    r"|(?:account |card |policy )?holder|applicant|candidate|student|driver|doctor|physician|buyer"
    r"|travell?er|person|spouse|child|parent|guardian|beneficiary|payee|payer|author|caller|tenant"
    r"|manager|attendee|participant|assignee|requester|subscriber|insured|friend|father|mother"
)


@dataclass(frozen=True)
class Cue:
    """Words that announce a kind of value. A space in `words` matches any separator or none."""

    kind: str
    words: str
    shape: str


CUES = {
    "email": Cue("EMAIL", r"e mail(?: address)?", "email"),
    "password": Cue(
        "SECRET",
        r"pass word|passwd|pwd|pw|pass phrase|pass code|passwort|contraseña|mot de passe|senha"
        r"|(?:db|user|admin|smtp) pass",
        "password",
    ),
    "key": Cue(
        "SECRET",
        r"(?:api|access|secret|private|licen[cs]e|signing|encryption|subscription|account|auth) key"
        r"|(?:access|auth|api|refresh|bearer|session|id|bot|reset|csrf) token|client secret"
        r"|secret|token|authorization|cookie|credentials?",
        "key",
    ),
    "pin": Cue(
        "SECRET",
        rf"pin(?: {_NUMBER})?|cvv2?|cvc|otp|(?:security|verification|access|one time|2fa|mfa"
        r"|authentication|door|gate|backup|recovery|sms|login|digit) code"
        r"|code (?:that )?(?:you|they|we|i) (?:just )?(?:sent|texted|emailed|got|received)"
        r"(?: me| you)?|(?:your|my) code|digits on the back",
        "pin",
    ),
    "answer": Cue(
        "SECRET",
        r"(?:security|secret) answer|maiden name|memorable word|pet'?s? name"
        r"|name of (?:your|my) (?:\w+ )?pet",
        "name",
    ),
    "birth": Cue(
        "DOB",
        r"date of birth|birth (?:date|day|year)|year of birth|dob|d\.o\.b\.?|born|geburtsdatum"
        r"|b day|(?<=\()b\.|geboren(?: am)?|fecha de nacimiento|date de naissance"
        r"|data d[ei] nasci(?:ta|mento)|née? le|nacid[oa] el|nat[oa] il",
        "date",
    ),
    "card": Cue("CARD", rf"(?:credit |debit )?card(?: {_NUMBER})?|cc(?: {_NUMBER})?", "card"),
    "last four": Cue("CARD", r"last (?:four|4)(?: digits)?", "last four"),
    "account": Cue(
        "ACCOUNT",
        rf"(?:acc?[ou]{{1,2}}n?t|accn?t|acc|a/c|routing|transit|loan|mortgage) (?:{_NUMBER_WORD})"
        r"|account|acct?|iban"
        rf"|sort code|bsb|clabe|routing|aba|dda|checking|savings"
        rf"|bank (?:{_NUMBER}|details)|kontonummer",
        "number",
    ),
    "id": Cue(
        "ID",
        r"ssn|my (?:social|sin|id|(?:car )?reg)|(?:green|health|insurance) card|subscriber|cnp|ktn"
        r"|(?-i:EMP)(?=-\d)|document (?:number|no)|kimlik(?: no)?"
        r"|social security|itin|nino|cpf|cnpj|curp|dni|nie|nif|pesel|bsn"
        r"|aadhaa?r|nric|mrn|tfn|hkid|utr|ppsn?|nin|bvn|(?-i:SIN)|emirates id|sécurité sociale"
        r"|(?:sozial)?versicherungsnummer|(?:employee|staff|badge|patient|member|student|customer"
        r"|policy|licen[cs]e)(?=\s?#)"
        r"|personnummer|codice fiscale|steuer id|national insurance|social insurance|passport"
        r"|driv(?:er'?s?|ing) licen[cs]e|(?:licen[cs]e|number) plate|medicare|nhs|id card|imei"
        r"|(?:social security|national insurance|social insurance|national|nhs|ni"
        r"|tax(?: file|payer)?"
        r"|vat|tin|ein|sin|pan|passport|licen[cs]e|dl|identity|identification|id|personal|patient"
        r"|medical record|health(?: card)?|medicare|medicaid|insurance|policy(?! id)"
        r"|member(?:ship)?|staff|hospital(?! id)|chart(?! id)|visa|residence permit"
        r"|employee|emp|badge|payroll|personnel|student|customer|client|subscriber|voter|resident"
        rf"|government|loyalty|frequent fl[iy]er|aadhaa?r|account) {_NUMBER}(?: number)?",
        "number",
    ),
    "phone": Cue(
        "PHONE",
        rf"(?:tele |cell |mobile )?phones?(?: {_NUMBER})?|(?:mobile|mob|cell|fax|whatsapp|tel)"
        rf"(?: {_NUMBER})?|(?:contact|callback|best) number"
        r"|number (?:to|we can|i can) (?:reach|call)"
        r"|msisdn|telefon[oe]?|teléfono|téléphone",
        "phone",
    ),
    "user": Cue(
        "USERNAME",
        r"user (?:name|id)|login(?: name| id)?|screen name|handle|nick name|gamer tag|uid|user"
        r"|upi(?: id)?",
        "user",
    ),
    "ip": Cue("IP", r"ip(?: address| addr)?", "ip"),
    "postcode": Cue("ADDRESS", r"zip(?: code)?|post(?:al)? code|plz|eircode", "postcode"),
    "address": Cue(
        "ADDRESS",
        r"address(?:es)?(?: line)?|(?:shipping|billing) line|addr|street(?: name| number)?"
        r"|house number|adresse|dirección",
        "address",
    ),
    "name": Cue(
        "PERSON",
        rf"(?:first|last|middle|given|family|full|legal|real|preferred|sur|fore|f|l) names?"
        rf"|(?:{PEOPLE})(?:'?s| display)? name|name (?:first|last|given|family|on card)"
        r"|card holder"
        r"|vorname|nachname|apellidos?|prénom",
        "name",
    ),
}
# Keys that are no cue in prose.
MAYBE_NAME, OWN_ID, SPEAKER = "maybe name", "own id", "speaker"
OWN_NAME, COORDINATE = "own name", "coordinate"
# "last" and "family" are also keys for pages and fonts, so they need a personal key beside them.
NAME_PART, LONE_PART, LONE_FAMILY = "part of a name", "lone part of a name", "lone family"


def joined(words: str, joiner: str) -> str:
    return words.replace(" ", joiner)


_KEYS = {name: re.compile(rf"(?:^| )(?:{joined(c.words, ' ?')})$") for name, c in CUES.items()}
# A word starts after a space, or anywhere in a script without spaces.
_TRANSLATED_KEYS = {
    name: re.compile(rf"(?i)(?:(?<![^\W_])|(?=[^\0-\u0dff]))(?:{joined(words, '[ _-]?')})\d?$")
    for name, words in translations.KEYS.items()
}
_PERSON_KEY = re.compile(rf"(?:^| )(?:(?:{joined(PEOPLE, ' ?')})s?|\w+ed by)$")
_INHERITING_KEY = re.compile(r"value|number|text|home|work|primary|line|day|month|year|default|")
_NOT_A_STREET = re.compile(r"(?:mac|web|url|wallet|server|host|base|memory|bind|contract) addr")
_KEY_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|(?<=(?i:last))4|(?<=(?i:last)_)4")
_ONLY_OF_PEOPLE = frozenset({"email", "birth", "name", OWN_NAME})
_OWN_NAME_KEY = re.compile(
    r"(?:^| )(?:first|last|middle|given|family|sur|fore|f|l) ?(?:names?|nm)$"
)
_PART_KEY = re.compile(
    rf"(?:(?:{joined(PEOPLE, ' ?')}) )?(?:first|last|middle|given|family|[fls]n)"
)
_COORDINATE_KEY = re.compile(
    r"(?:^| )(?:lat|latitude|lon|lng|long|longitude|coord(?:inate)?s?|gps|geo|(?:geo)?location|loc"
    r"|lat ?(?:lon|lng|long))(?: deg(?:rees)?)?$"
)
_CALL_KEY = re.compile(
    r"(?:^| )(?:caller|callee|called|calling|ani|dnis|cli|wa|sms|dialed|dialled)"
    r"(?: party)?(?: id| number)?$|^(?:from|to) number$"
)
_PARTY_KEY = re.compile(r"(?:^| )(?:from|to|sender|recipient|contact)(?: id)?$")
_MEASURE_KEY = re.compile(r"(?:^| )(?:duration|time|at|[nmu]s|bytes|size|count|tokens|seed)$")
_BARE_DIGITS = re.compile(r"(?<![^\W_])(?<!\d[.,])\d{7,15}(?![^\W_]|[.,]\d)")


def cue_of_key(piece: Piece, *, is_metadata: bool = False) -> str:
    """The cue that a piece's key gives, or an empty string."""
    if not piece.keys:
        return ""
    cue = cue_of_keys(piece.keys)
    if cue in ("", OWN_ID, MAYBE_NAME) and _holds_a_phone(piece, cue, is_metadata):
        return "phone"
    if cue in (LONE_PART, LONE_FAMILY) and len(piece.siblings) < 100:
        return among(cue, (cue_of_keys((key,)) for key in piece.siblings - {piece.keys[-1]}))
    if cue == MAYBE_NAME and piece.keys[-1].lower() == "name" and len(piece.siblings) < 100:
        is_person = any(cue_of_keys((key,)) in _ONLY_OF_PEOPLE for key in piece.siblings)
        return "name" if is_person and " " in piece.view.text else cue
    return cue


def among(cue: str, others: Iterable[str]) -> str:
    """The cue of a key or column, given its neighbours. "last" is a name only among people's."""
    if cue not in (LONE_PART, LONE_FAMILY):
        return cue
    return cue if {LONE_PART, LONE_FAMILY, *_ONLY_OF_PEOPLE}.isdisjoint(others) else NAME_PART


def _holds_a_phone(piece: Piece, cue: str, is_metadata: bool) -> bool:
    """Whether bare digits are a phone number, which is likely in metadata or a caller's id."""
    text = piece.view.text
    if len(text) > 80 or " " in text or not (runs := list(_BARE_DIGITS.finditer(text))):
        return False
    key = _words_of(piece.keys[-1])
    if _CALL_KEY.search(key):
        return text.isdigit() or any(is_dialled_number(run[0]) for run in runs)
    is_label = is_metadata and (cue != "" or not piece.quote) and not _MEASURE_KEY.search(key)
    if not (is_label or _PARTY_KEY.search(key)) or UUID.search(text):
        return False
    leads = ((run[0], f"{key} {_words_of(text[: run.start()])}".strip()) for run in runs)
    return any(
        len(digits) >= 10 and not is_of_a_thing(lead, len(lead)) and is_dialled_number(digits)
        for digits, lead in leads
    )


def _words_of(key: str) -> str:
    return " ".join(_KEY_WORD.findall(key[-80:])).lower()


@lru_cache(maxsize=4096)
def cue_of_keys(keys: tuple[str, ...]) -> str:
    *above, own = map(_words_of, keys)
    if own == SPEAKER:
        return SPEAKER
    if _COORDINATE_KEY.search(own):
        return COORDINATE
    if _OWN_NAME_KEY.search(own) and not re.search(r"\b(?:font|model|product|bot|agent)", own):
        return OWN_NAME
    if above and _INHERITING_KEY.fullmatch(own) and (cue := _cue_of_words(above[0])):
        return cue
    if cue := _cue_of_words(own) or _cue_of_translation(keys[-1][-80:]):
        return cue
    # "name" under "customers" reads as "customer name".
    is_bare = " " not in own or own == "display name"
    if above and is_bare and (cue := _cue_of_words(f"{above[0].removesuffix('s')} {own}")):
        return cue
    if _PART_KEY.fullmatch(own):
        return LONE_FAMILY if own in ("family", "fn", "ln", "sn") else LONE_PART
    if own in ("name", "names", "display name", "to", "from") or _PERSON_KEY.search(own):
        return MAYBE_NAME
    return OWN_ID if re.search(r"(?:^| )(?:ids?|hash|sha|digest|signature)$", own) else ""


def _cue_of_words(words: str) -> str:
    if _NOT_A_STREET.search(words) or words.endswith(("page token", "next token", "gift card")):
        return ""
    return next((name for name, pattern in _KEYS.items() if pattern.search(words)), "")


def _cue_of_translation(key: str) -> str:
    return next((name for name, pattern in _TRANSLATED_KEYS.items() if pattern.search(key)), "")


_ASKING = re.compile(
    r"\?|\b(?:provide|enter|confirm|tell|give|share|send|need|verify|type|please|know)\b", re.I
)
_SENTENCE = re.compile(r"[^.!?]+[.!?]?")
_ASKED = re.compile(
    r"\b(?:"
    + "|".join(f"(?P<c{i}>{joined(c.words, '[ -]?')})" for i, c in enumerate(CUES.values()))
    + r"|(?P<name>(?:your|whose|what|under which|and) name|^\s*name(?=\W*$)|i call you"
    + r"|who am i (?:speaking|talking|chatting)|with whom|who is|who's"
    + r"|who (?:would|do|are|will) you"
    + r"|name of (?:the|your) (?:host|guest|person|doctor|driver|patient|passenger|recipient))"
    + r"|(?P<address>where (?:\w+ ){1,4}(?:live|ship(?:ped)?|sen[dt]|deliver(?:ed)?)))\b"
)
_ASKS_FOR_A_FIGURE = re.compile(
    r"(?i)\b(?:number|id|code|amount|how m(?:uch|any)|year|order|when|date|day)\b"
)
_ANSWERED_LATE = ("pin", "number", "date", "phone")
LATE = "late "
_TOO_COMMON = frozenset({"user", "account", "card", "token", "handle", "secret", "street", "login"})


def cues_asked_for(questions: tuple[str, ...], reply: str) -> tuple[str, ...]:
    """The cues that the last question asks for and that no placeholder in the reply answers.

    A question for a number or a date stays open a while, since people go and look for it.
    """
    *earlier, last = (question[-500:] for question in questions)
    asked = list(_asked(last))
    if asked or not _ASKS_FOR_A_FIGURE.search(last):
        still_open = (name for question in reversed(earlier) for name in _asked(question))
        asked += [f"{LATE}{name}" for name in still_open if CUES[name].shape in _ANSWERED_LATE]
    return tuple(name for name in asked if f"<{CUES[name.removeprefix(LATE)].kind}_" not in reply)


@lru_cache(maxsize=1024)
def _asked(question: str) -> tuple[str, ...]:
    names = list(CUES)
    asked = (
        match.lastgroup if match.lastgroup in CUES else names[int(str(match.lastgroup)[1:])]
        for sentence in _SENTENCE.findall(question.lower().replace("’", "'"))
        if _ASKING.search(sentence)
        for match in _ASKED.finditer(sentence)
        if match[0] not in _TOO_COMMON
    )
    return tuple(dict.fromkeys(asked))
