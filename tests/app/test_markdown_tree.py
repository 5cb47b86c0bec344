import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from review_app.widgets.markdown_tree import markdown_tree

PIECES = ["**", "*", "_", "`", "```", "\n", "\n\n", "# ", "> ", "- ", "7. ", " | ", "\n|-|-|\n"]
PIECES += ["[a]: ", "![b](c)", "<d>", "&amp;", "\\", "    ", "word", " ", "שלום", "$4"]


def text_of(nodes):
    return "".join(
        node
        if isinstance(node, str)
        else node[1].get("marker", "") + node[1].get("language", "") + text_of(node[2:])
        for node in nodes
    )


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_letter_or_digit_vanishes_or_moves(text):
    shown = text_of(markdown_tree(text) or [text])
    assert re.findall(r"[\w$<&\[]", shown) == re.findall(r"[\w$<&\[]", text)


@pytest.mark.parametrize("text", ["2*3*4", "__init__", "a/*.py b/*", "[a](b)", "<b>", "&lt;"])
def test_what_only_looks_like_markup_stays(text):
    assert text_of(markdown_tree(f"**Note** {text}")) == f"Note {text}"


def test_a_list_keeps_its_wrong_numbers():
    [[_, _, *items]] = markdown_tree("1. a\n1. b\n5. c")
    assert [item[1]["marker"] for item in items] == ["1.", "1.", "5."]


def test_a_table_that_would_lose_a_cell_is_shown_as_text():
    assert markdown_tree("| a |\n|-|\n| 1 |")[0][0] == "table"
    assert markdown_tree("| a |\n|-|\n| 1 | surplus |") is None
