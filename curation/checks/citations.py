"""Citations in square brackets, and whether they point at something that was retrieved."""

import re
from collections.abc import Sequence
from typing import Protocol

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
# Neither an index, as in rows[0], nor the text of a link.
_BRACKETED = re.compile(r"(?:(?<!\w)\[|【)\^?([^\[\]【】\n]{1,200})[\]】](?!\()")
_LABEL = r"(?:doc(?:ument)?|source|ref(?:erence)?|passage)s?"
_ORDINAL = re.compile(rf"(?:{_LABEL}[ :#_-]*)?(\d{{1,3}})", re.IGNORECASE)
_LABELLED = re.compile(rf"{_LABEL}\s*:\s*(.+)", re.IGNORECASE)
# One word with a digit or a file's suffix. "[sic]" and "[Your Name]" cite nothing.
_LOOKS_LIKE_AN_ID = re.compile(r"(?=.*[^\W\d])\S*(?:\d|\.[A-Za-z]{2,4}\b)\S*")


class Passage(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def title(self) -> str | None: ...
    @property
    def text(self) -> str: ...


def cited_ids(reply: str) -> list[str]:
    """The ids cited as `[2]`, `[1, 3]`, `[doc 2]`, `[kb-17]`, `[plan.pdf]` or `[source: x]`."""
    if "[" not in reply and "【" not in reply:
        return []
    bracketed = _BRACKETED.findall(_CODE.sub("", reply))
    parts = (part.strip() for inside in bracketed for part in re.split("[,;]", inside))
    return list(dict.fromkeys(cited for part in parts if (cited := _citation(part))))


def unknown_citations(reply: str, documents: Sequence[Passage]) -> list[str]:
    """The citations that match no document's id, title or position, and are in no text."""
    return [cited for cited in cited_ids(reply) if not _is_known(cited, documents)]


def _citation(part: str) -> str | None:
    if _ORDINAL.fullmatch(part):
        return part
    if labelled := _LABELLED.fullmatch(part):
        return labelled[1]
    return part if _LOOKS_LIKE_AN_ID.fullmatch(part) and "<" not in part else None


def _is_known(cited: str, documents: Sequence[Passage]) -> bool:
    names = {name.casefold() for each in documents for name in (each.id, each.title) if name}
    if {cited.casefold(), cited.casefold().partition("#")[0]} & names:
        return True
    if ordinal := _ORDINAL.fullmatch(cited):
        return ordinal[1] in names or 1 <= int(ordinal[1]) <= len(documents)
    # Some applications join their sources into one text, each under its name.
    named = re.compile(rf"(?<!\w){re.escape(cited)}(?!\w)")
    return any(named.search(each.text) for each in documents)
