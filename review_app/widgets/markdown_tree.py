"""Log text as a tree that the browser turns into elements, without ever reading it as HTML.

A node is a string, or a list of a tag, its attributes and its children. Only markup that hides
nothing is applied: links, images, tags, entities and backslashes stay as they were written.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

Node = str | list[Any]

# A longer message is shown as plain text, so that parsing it cannot delay the next item.
LONGEST_PARSED = 50_000

_PARSER = MarkdownIt("zero", {"maxNesting": 20}).enable(
    ["backticks", "blockquote", "emphasis", "fence", "heading", "hr", "list", "table"]
)
_MARKUP = set("*_`#>|-+:.)~")
_LOOKS_MARKED_UP = re.compile(r"[*`|]|~~~|^\s*(?:[#>+-]|\d+[.)])", re.MULTILINE)


def markdown_tree(text: str) -> list[Node] | None:
    """Parse the text, or return None if it is better shown as it is."""
    if len(text) > LONGEST_PARSED or not _LOOKS_MARKED_UP.search(text) or _is_code(text):
        return None
    tree = _nest(_PARSER.parse(text))
    # The parser drops surplus table cells and whatever is nested too deeply.
    return None if _substance(text) - _substance("".join(_texts(tree))) else tree


def _is_code(text: str) -> bool:
    return text.lstrip().startswith(("{", "[{", "[\n")) and text.rstrip().endswith(("}", "]"))


def _nest(tokens: Sequence[Token]) -> list[Node]:
    open_nodes: list[list[Any]] = [[]]
    as_written = _markers_that_are_text(tokens)
    for index, token in enumerate(tokens):
        if index in as_written:
            open_nodes[-1].append(token.markup)
        elif token.nesting == 1:
            open_nodes[-1].append([token.tag, _attributes(token)])
            open_nodes.append(open_nodes[-1][-1])
        elif token.nesting == -1:
            open_nodes.pop()
        else:
            open_nodes[-1].extend(_leaves(token))
    return open_nodes[0]


def _markers_that_are_text(tokens: Sequence[Token]) -> set[int]:
    """Find the emphasis markers that are really text, as in `2*3*4` and `__init__`."""
    found, openings = set(), []
    for index, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            openings.append(index)
        elif token.type in ("em_close", "strong_close"):
            start = openings.pop()
            before = tokens[start - 1].content[-1:] if start else ""
            inside_word = before.isascii() and (before.isalnum() or before in ("/", ".", "\\"))
            if "_" in token.markup or inside_word:
                found |= {start, index}
    return found


def _attributes(token: Token) -> dict[str, str]:
    if token.type == "list_item_open" and token.info:
        # A list shows the numbers that were written, right or wrong.
        return {"marker": token.info + token.markup}
    alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
    return {"align": alignment} if alignment else {}


def _leaves(token: Token) -> list[Node]:
    match token.type:
        case "inline":
            return _nest(token.children or ())
        case "code_inline":
            return [["code", {}, token.content]]
        case "fence":
            return [["pre", {"language": token.info}, token.content.removesuffix("\n")]]
        case "hr":
            return [["hr", {}]]
    return [token.content] if token.content else []


def _texts(nodes: Sequence[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            yield from (node[1].get(shown, "") for shown in ("marker", "language"))
            yield from _texts(node[2:])


def _substance(text: str) -> Counter[str]:
    counts = Counter(text).items()
    return Counter({sign: n for sign, n in counts if sign not in _MARKUP and not sign.isspace()})
