"""Finds the remarks that people typed where an answer belongs, which no report may quote."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from curation.model.rubric_answers import RESERVED_ANSWERS, AnswerRow, is_doubt, yes_or_no_among

_MOST_WORDS = 12
_ADDRESS_OR_NUMBER = re.compile(r"\w@\w|://|www\.|(?<![\d.,])(?:\d[_()-]{0,2}){7}")
# An answer that has only these words names nobody.
_OF_A_SCALE = frozenset(
    re.findall(
        r"\w+",
        """yes no pass fail true false not very somewhat slightly mostly partly partial partially
        fully strongly much neither nor or and but both all at is are a b good bad poor fair ok
        better worse same equal tie agree disagree correct incorrect wrong right helpful relevant
        safe unsafe satisfied dissatisfied minor major issue issues needs need review work with
        response model too long short""",
    )
)


def stand_ins(
    labels: Sequence[AnswerRow], key: Callable[[str], str], listed: Collection[str]
) -> dict[str, str]:
    """Give a name such as `text_on_line_4` to each answer that is unlike the question's options."""
    items, first = defaultdict[str, set[str]](set), dict[str, AnswerRow]()
    for row in labels:
        if (answer := key(row.answer)) not in RESERVED_ANSWERS and not is_doubt(answer):
            items[answer].add(row.item_id)
            first.setdefault(answer, row)
    sides = yes_or_no_among(items.keys())
    on_sides = sum(len(items[each]) for each in sides)
    is_yes_or_no = 2 * on_sides > sum(map(len, items.values()))
    usual = [each for each in items if len(items[each]) > 1]
    most_words = max(map(_length, usual), default=2)
    has_titles = not usual or any(_has_a_name(first[each].answer) for each in usual)

    def is_remark(answer: str) -> bool:
        if answer in listed or _OF_A_SCALE.issuperset(re.findall(r"[^\W_]+", answer)):
            return False
        length, has_a_name = _length(answer), _has_a_name(first[answer].answer)
        if _ADDRESS_OR_NUMBER.search(answer) or length > _MOST_WORDS:
            return True
        if is_yes_or_no:
            return length > 1
        return answer not in usual and (length > most_words + 1 or (has_a_name and not has_titles))

    found: dict[str, str] = {}
    for answer in filter(is_remark, items):
        name = f"text_on_line_{first[answer].line}"
        found[answer] = f"{name}_{len(found) + 1}" if name in found.values() else name
    return found


def _length(answer: str) -> int:
    """About how many words it has, also in a script that puts no spaces between them."""
    return answer.count("_") + 1 + len(re.findall("[\u3040-\u30ff\u3400-\u9fff]", answer)) // 5


def _has_a_name(written: str) -> bool:
    return any(word.istitle() and len(word) > 1 for word in written.split()[1:])
