"""The manual as its readers see it, for tests that hold it to the product."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Example:
    """A block of code. It is a `file` if the words before it end with that file's name."""

    page: str
    anchor: str
    line: int
    language: str
    text: str
    file: str | None

    @property
    def section(self):
        return f"{self.page}#{self.anchor}"

    @property
    def place(self):
        return f"{self.page}, line {self.line}"


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@cache
def examples_in(page):
    found, anchor, before = [], "", ""
    for previous, token in zip([None, *_tokens(page)], _tokens(page), strict=False):
        if token.type == "inline":
            before = token.content
            anchor = _anchor(token) if previous.type == "heading_open" else anchor
        elif token.type in ("fence", "code_block"):
            named = re.search(r"`([\w./-]+\.\w+)`:$", before)
            file = named[1] if named and token.info != "sh" else None
            found.append(Example(page, anchor, token.map[0] + 1, token.info, token.content, file))
            before = ""
    return found


def anchors_in(page):
    tokens = _tokens(page)
    return {_anchor(tokens[n + 1]) for n, each in enumerate(tokens) if each.type == "heading_open"}


def links_in(page):
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in _inline(page))
    return [target for target in targets if target]


def code_spans_in(page):
    return [each.content for each in _inline(page) if each.type == "code_inline"]


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(text_of(page))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def _anchor(heading):
    """As GitHub makes it."""
    words = "".join(each.content for each in heading.children)
    return re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
