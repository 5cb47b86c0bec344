"""Reserved answers, the spellings of answers, and the row of an answers table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from curation.model.record import Record

NOT_APPLICABLE = "not_applicable"
CANNOT_TELL = "cannot_tell"
SKIPPED = "skipped"
ERROR = "error"
RESERVED_ANSWERS = frozenset({NOT_APPLICABLE, CANNOT_TELL, SKIPPED, ERROR})
# The answer to a `multi` or `text` question when nothing was chosen or written.
NOTHING = "none"

# Unlike the reserved answers themselves, any of these may be some question's option.
_EVERYDAY_SPELLINGS = {
    **dict.fromkeys(("na", "notapplicable", "doesnotapply"), NOT_APPLICABLE),
    **dict.fromkeys(("canttell", "cannottell"), CANNOT_TELL),
}
_DOUBTS = frozenset(
    {"unsure", "notsure", "uncertain", "unclear", "unknown", "dontknow", "donotknow", "idk", "?"}
)
_PLACEHOLDERS = frozenset({"", "–", "—", "tbd", "tbc", "todo", "skip", "nan", "null"})
# A spreadsheet saves TRUE and FALSE in its own language.
_YES_WORDS = "yes true pass passed wahr vrai verdadero ja oui sí ✓ ✔ ✅ 👍"
_NO_WORDS = "no false fail failed falsch faux falso nein non ✗ ✘ ❌ 👎"
_WORDS = dict.fromkeys(_YES_WORDS.split(), True) | dict.fromkeys(_NO_WORDS.split(), False)
_LETTERS = {"y": True, "n": False, "t": True, "f": False}
_DIGITS = {"1": True, "0": False}
YES_OR_NO = _WORDS | _LETTERS | _DIGITS
# A question in a table has at most this many different answers. More are free text.
MAX_OPTIONS = 30
# The points of rating scales, with their halves. Larger numbers are as likely to be codes.
POINTS = {f"{halves / 2:g}": halves for halves in range(-10, 21)}
# As keys: `4/5`, `4 out of 5`, `4 stars`, `4 - good`, `4: good` and `4 (good)`.
WRITTEN_RATING = re.compile(
    r"(?P<point>-?\d+(\.5)?)(_?(/|(out_)?of)_?(?P<top>\d+)|_?stars?"
    r"|(_-_|_?[–—:=(]_?|[.)]_)(?P<words>[^\W\d_].*?)\)?)"
)


def answer_key(answer: str) -> str:
    """Normalise an answer's spelling: `Cannot tell` is `cannot_tell`, and `4.0` is `4`."""
    typed = unicodedata.normalize("NFKC", answer).casefold().strip()
    key = "_".join(re.sub(r"(?<=\w)\.$", "", typed).split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", key)


def reserved_spelled(answer: str) -> str | None:
    """Find the reserved answer that a text such as `N/A` or `Can't tell` stands for."""
    key = answer_key(answer)
    if key in RESERVED_ANSWERS:
        return key
    return _EVERYDAY_SPELLINGS.get(_bare(key))


def is_doubt(key: str) -> bool:
    """Whether an answer says that the rater does not know, which is neither a pass nor a fail."""
    return _bare(key) in _DOUBTS


def is_placeholder(key: str) -> bool:
    """Whether a cell only holds the place of an answer, as `-` and `TBD` do."""
    return _bare(key) in _PLACEHOLDERS


def point_in(key: str) -> str | None:
    """Find the point of a rating that is written out, such as the 4 of `4/5`."""
    found = WRITTEN_RATING.fullmatch(key)
    return found["point"] if found and found["point"] in POINTS else None


def yes_or_no_among(answers: Collection[str]) -> dict[str, bool]:
    """Find those of one question's answers that mean yes or no.

    A letter may be a grade and a digit may be a score, so they mean yes or no only if the question
    has no other letters or numbers. Others are ignored if they are at most a tenth of `answers`.
    """
    keys = Counter(answers)
    odd = [key for key in keys if key not in YES_OR_NO and re.fullmatch(r"\w|-?[\d.]+", key)]
    if 10 * sum(keys[key] for key in odd) <= keys.total():
        keys -= Counter({key: keys[key] for key in odd})
    found = {key: said for key in keys if (said := _in_words(key)) is not None}
    if all(key in _LETTERS for key in keys if len(key) == 1 and key.isalpha()):
        letters = {key: _LETTERS[key] for key in keys if key in _LETTERS}
        alone = all(key in YES_OR_NO or is_doubt(key) for key in keys)
        found |= letters if found or alone or {"y", "n"} <= letters.keys() else {}
    if found and all(key in _DIGITS for key in keys if re.fullmatch(r"-?[\d.]+", key)):
        found |= {key: _DIGITS[key] for key in keys if key in _DIGITS}
    return found


def _in_words(key: str) -> bool | None:
    """Read words and symbols as yes or no. `yes ✓` is yes, but `yes ✗` and `yes, but` are None."""
    said = {_WORDS.get(each) for each in re.findall(r"[^\W_]+|[^_!\ufe0f]", key)}
    return said.pop() if len(said) == 1 else None


def _bare(key: str) -> str:
    return re.sub(r"[-_/.#'’]", "", key)


class AnswerRow(Record):
    """One rater's answer to one question about one item, for labels and verdicts alike."""

    item_id: str
    rater: str
    question: str
    answer: str
    note: str = ""
    categories: tuple[str, ...] = ()
    blind: bool = True
    question_digest: str = ""
    scope: str = ""
    reason: str = ""
    # The reply that a verdict is about, unredacted. It is matched by keyed digest, never stored.
    output: str | None = None
    line: int = 0
    # The answer's cell was empty, which is read as `skipped`.
    blank: bool = False
