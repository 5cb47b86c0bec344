"""Tells a third speaker, such as "Maria:", from a label inside a turn, such as "Note:"."""

import re
from collections.abc import Sequence

from curation.logs.files.field_names import usual

_STAFF = re.compile(
    r"supervisor|manager|operator|moderator|technician|specialist|representative|advis[eo]r|"
    r"teamlead(er)?|staff|admin|rep|(customer|tech)?support|customerservice|\w*agent"
)
_LABELS = usual(
    "note notes nb ps tip tips hint step example examples answer question summary result results "
    "source sources reason error info important update edit caveat reminder disclaimer fact bonus "
    "time date status ticket order price cost total subject title topic name email phone address "
    "link from to re input output code thought model intent score feedback pros cons next first "
    "second finally also remember tldr details context method goal problem issue cause fix why "
    "english german french spanish italian formal informal casual draft version option before "
    "after original corrected system tool a q hinweis tipp achtung beispiel nota remarque 注意 提示"
)
_ENDS_AS_A_LABEL = re.compile(r"\w{3,}(?:tions?|sions?|ments?|ings?|ness|ity|ives?)")
_SPEECH = re.compile(
    r"(?i:hi|hello|hey|good (?:morning|afternoon|evening)|hallo|guten tag|bonjour|hola|olá|ciao)\b"
    r"|[你您]好|(?:.{0,60} )?(?:I(?:['’]\w+| [a-z])|[Mm]y name\b|[Ii]ch\b)"
)
_HANDOVER = re.compile(r"transfer|connect you|colleague|hand(?:ing)? (?:you )?over|escalat", re.I)
_SENTENCE = re.compile(r"[^\W\d_].*[.!?。！？]\s*")


def is_label(name: str) -> bool:
    bare = name.rstrip("0123456789")
    is_numbered = bare != name and not _STAFF.fullmatch(bare)
    is_noun = bool(_ENDS_AS_A_LABEL.fullmatch(name)) and not _STAFF.fullmatch(name)
    return is_numbered or is_noun or bare in _LABELS or name.endswith(("note", "tip", "answer"))


def is_addressing(name: str, words: str) -> bool:
    """Whether the name is a member of staff's, or its words are a person's own."""
    return bool(_SPEECH.match(words) or (_STAFF.fullmatch(name) and words[:1].isalpha()))


def speaks_in_a_reply(named: Sequence[tuple[str, str]], reply: str, *, is_dense: bool) -> bool:
    """Whether one of the `named` lines that follow the opening of a reply is someone else's turn.

    Several names make a list or a script. In a dense transcript, every other turn has one line.
    """
    if len({name for name, _ in named}) > 1:
        return any(_STAFF.fullmatch(name) and _SPEECH.match(words) for name, words in named)
    is_expected = is_dense or bool(_HANDOVER.search(reply))
    return any(
        is_addressing(name, words) or (is_expected and _SENTENCE.fullmatch(words))
        for name, words in named
    )
