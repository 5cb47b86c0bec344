"""Names that a title, an introduction or a greeting announces in English, in any case."""

import re
from collections.abc import Iterator

import regex

from curation.redaction.findings import Finding
from curation.redaction.rules.cues import CUES, PEOPLE, joined
from curation.redaction.text.views import MASK
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import Lexicon, WordKind

_FIELD = joined(f"{CUES['name'].words}|{CUES['answer'].words}", "[ _-]?")
_RELATIVE = (
    r"wife|husband|partner|son|daughter|mother|father|mom|mum|dad|brother|sister|friend|colleague"
    r"|boss|manager|neighbou?r|cousin|uncle|aunt|girlfriend|boyfriend|fianc[eé]e?|roommate|landlord"
)
_CUE = re.compile(
    r"(?i)\b(?=[a-z])(?:"
    r"(?P<title>(?:mr|mrs|ms|mx|dr|prof|mme|herr|frau|señora?|monsieur|madame)(?:\. ?| ))"
    rf"|(?P<sure>(?:(?:my|his|her|their) (?:\w+'s )?name|{_FIELD})"
    r"(?:'s| is| was|[\"'*]{0,2} ?[:=?])[ \t*\"']{1,4}"
    rf"|(?:{_RELATIVE}) named "
    r"|the name's |under the name (?:of )?|name on (?:the )?card (?=(?-i:[A-Z]))"
    rf"|(?:{_FIELD})=[\"']?|(?<=<)(?:{_FIELD})>)"
    r"|(?P<likely>(?:i'?m|i am|this is|it'?s|calls? me|named(?: him| her)?|name(?: is| of|'s| to)?"
    rf"|hi|hello|hey|dear|thanks|thank you|attn|ask for|signed|miss|doctor|pt|tell|cc|loop in"
    r"|(?:meet(?:ing)?|appointment|call|lunch|dinner|speak(?:ing)?|spoke|talk(?:ed|ing)?) with"
    rf"|(?:my|our) (?:{_RELATIVE})"
    rf"|{PEOPLE})(?:[,:*]{{0,3}} {{1,2}}|:\t)(?:is |will be )?"
    r"|(?:regards|sincerely|cheers|thanks|best|wishes),?\r?\n{1,2})"
    r")"
)
_IS_MY_NAME = regex.compile(r"(?i)\b(\p{L}{2,30}) is my (?:first |last |sur)?name\b")
_PART = regex.compile(
    r"(\p{L}[\p{L}\p{M}]*+(?:(?:-|'(?!s\b))\p{L}++){0,3})(?![\w@(\[]|\.\p{Ll})(\.? )?"
)
_UNUSUAL = (WordKind.NAME, WordKind.UNKNOWN, WordKind.PRODUCT)
_INTRODUCING = ("i'm", "im ", "i am", "call", "name", "my ", "our ", "dear", "doctor")
_SAID_OF_PEOPLE = ("rich", "frank", "rusty", "sunny", "sandy")
_VERBS = ("will", "may", "hope", "drew")
_MAX_PARTS = 5


def find(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    for cue in _CUE.finditer(text):
        start = cue.end()
        if cue["title"] and cue[0][:2].lower() in ("ms", "dr") and _is_unit_or_street(text, cue):
            continue
        is_sure = not cue["likely"] or _is_filled_in(cue[0], text, start, lexicon)
        if not is_sure and not _is_likely(cue[0].lower(), text, start, lexicon):
            continue
        is_own = cue[0].lower() in ("i'm ", "im ", "i am ")
        is_alone = (
            is_sure
            or is_own
            or _names_someone(cue[0].lower(), "")
            or _is_unknown(text, start, lexicon)
        )
        if end := name_end(text, start, lexicon, is_alone=is_alone):
            yield Finding("PERSON", start, end)
        elif cue["title"]:
            part = _PART.match(text, start)
            if part and part[1] in word_lists.WORDS_AND_SURNAMES:
                yield Finding("PERSON", *part.span(1))
    for name in _IS_MY_NAME.finditer(text) if " is my " in text.lower() else ():
        if lexicon.kind_of(name[1]) is not WordKind.ORDINARY:
            yield Finding("PERSON", *name.span(1))


def _is_unknown(text: str, start: int, lexicon: Lexicon) -> bool:
    part = _PART.match(text, start)
    return bool(part and lexicon.kind_of(part[1]) is WordKind.UNKNOWN)


def _is_filled_in(cue: str, text: str, start: int, lexicon: Lexicon) -> bool:
    """Whether a label is followed by a capitalised word and a surname, as on a form."""
    first = _PART.match(text, start) if ":" in cue else None
    last = first and first[1].istitle() and first[2] == " " and _PART.match(text, first.end())
    if not last or not last[1].istitle() or last[2] == " ":
        return False
    if lexicon.kind_of(last[1]) is WordKind.UNKNOWN:
        is_of_a_thing = text[max(start - len(cue) - 2, 0) : start - len(cue)].rstrip(" ").isalpha()
        return not is_of_a_thing and (len(last[1]) < 6 or not lexicon.is_misspelling(last[1]))
    return lexicon.kind_of(last[1]) is WordKind.NAME and lexicon.is_family_name(last[1])


def _is_unit_or_street(text: str, cue: re.Match[str]) -> bool:
    """Whether "ms" or "dr" is not a title, as in "20 ms", "MS Word" and "12 Oak Dr."."""
    before = text[max(cue.start() - 30, 0) : cue.start()]
    if cue[0][:2].lower() == "ms":
        return cue[0].startswith("MS ") or before.rstrip()[-1:].isdigit()
    return bool(re.search(r"\d+ [A-Z]\w+(?: [A-Z]\w+)? \Z", before))


def _is_likely(cue: str, text: str, start: int, lexicon: Lexicon) -> bool:
    """Whether the word after a weak cue, such as "I'm" or "Hi", is probably a name."""
    part = _PART.match(text, start)
    if not part:
        return False
    word, kind = part[1], lexicon.kind_of(part[1])
    if kind is WordKind.PRODUCT:
        return False
    if kind is WordKind.OFTEN_NAME and not word.istitle():
        ends_clause = part[2] != " " or text.startswith(("and ", "i ", "here"), part.end())
        return not lexicon.is_usual(word) or _is_word_a_name(cue, word.lower(), ends_clause)
    is_rare = kind is WordKind.RARELY_NAME and word.istitle()
    is_rare = is_rare and (cue.endswith(" is ") or not lexicon.is_usual(word))
    is_unusual = (is_rare or kind in _UNUSUAL) and not lexicon.is_place(word)
    if is_unusual and _names_someone(cue, word):
        return len(word) > 2 and (word.istitle() or not lexicon.is_misspelling(word))
    if kind is WordKind.UNKNOWN and _introduces(cue) and not cue.startswith("name"):
        # With a capital, the model can tell "I'm Tendai" from "I'm Kenyan".
        is_typed_so = word.islower() or (word.isupper() and len(word) > 5)
        is_typed_so = is_typed_so or cue.startswith(("my ", "dear", "call me", "calls me"))
        return is_typed_so and len(word) > 3 and not lexicon.is_misspelling(word)
    is_known = lexicon.is_given_name(word) or (_introduces(cue) and kind is WordKind.NAME)
    return is_known and len(word) > 1 and (word.istitle() or len(word) > 2)


def _introduces(cue: str) -> bool:
    return cue.startswith(_INTRODUCING) or cue.endswith(" with ")


def _names_someone(cue: str, word: str) -> bool:
    if cue in ("cc ", "loop in "):
        return word.istitle()
    return cue.endswith((" is ", " be ", "driver ", "him ", "her ")) and cue != "this is "


def _is_word_a_name(cue: str, word: str, ends_clause: bool) -> bool:
    """Whether a lower-case word is a name: "i'm bill", but not "i'm rich" or "my boss will"."""
    if word in _SAID_OF_PEOPLE or ("'s" in cue and word in word_lists.TIMES_AND_NAMES):
        return False
    return ends_clause or ((_introduces(cue) or cue == "tell ") and word not in _VERBS)


def name_end(text: str, start: int, lexicon: Lexicon, *, is_alone: bool) -> int | None:
    """Where the name that begins at `start` ends. `is_alone` admits names that are words too."""
    end, position = None, start
    is_lower = text[start : start + 1].islower()
    for _ in range(_MAX_PARTS):
        if not (part := _PART.match(text, position)):
            break
        word = part[1]
        if end and text.startswith(":", part.end(1)) and lexicon.kind_of(word) is WordKind.ORDINARY:
            break  # It is the next label, as in "Doctor: Dr. Morgan Time: 3 pm".
        is_initial = len(word) == 1 and word not in "Iia"
        if _is_name_part(
            word,
            lexicon,
            is_first=end is None,
            is_closing=part[2] != " " or text.startswith(("and ", MASK), part.end()),
            is_lower=is_lower,
            is_alone=is_alone,
        ):
            end = part.end(1)
        elif not is_initial and word.lower() not in word_lists.PARTICLES:
            break
        if not part[2] or (part[2] != " " and not is_initial):
            break
        position = part.end()
    return end


def _is_name_part(
    word: str, lexicon: Lexicon, *, is_first: bool, is_closing: bool, is_lower: bool, is_alone: bool
) -> bool:
    if "-" in word or "'" in word:
        parts = re.split(r"[-']", word)
        return any(len(part) > 2 and lexicon.kind_of(part) in _UNUSUAL for part in parts)
    if word.lower() in word_lists.NEVER_NAMES or (len(word) == 1 and word.isascii()):
        return False
    kind = lexicon.kind_of(word)
    if not word.islower():
        if kind is WordKind.ORDINARY:
            return (
                word.istitle()
                and is_alone
                and (is_closing or not is_first or not lexicon.is_usual(word))
            )
        return is_alone or not is_first or kind is not WordKind.RARELY_NAME
    if kind is WordKind.UNKNOWN:
        return (is_first and is_alone) or (len(word) > 2 and not lexicon.is_misspelling(word))
    if kind in _UNUSUAL:
        return True
    is_listed = kind is WordKind.OFTEN_NAME or lexicon.is_family_name(word)
    if is_first:
        is_rare = kind is WordKind.RARELY_NAME and not lexicon.is_usual(word)
        is_whole = is_alone and is_closing and (is_listed or not lexicon.is_usual(word))
        return kind is WordKind.OFTEN_NAME or is_rare or is_whole
    is_last = is_closing and (is_listed if is_alone else kind is WordKind.OFTEN_NAME)
    return is_last or (is_lower and word in word_lists.WORDS_AND_SURNAMES)
