"""A phrase that is copied from a conversation, as the card shows it, finds that conversation."""

import json
import random
import runpy
import unicodedata

import pytest
import sqlalchemy as sa

from curation.errors import BadInput
from curation.model.search import Search
from curation.model.search_text import excerpt, folded
from curation.store.conversations.records import conversations, erase_text
from curation.store.db.upgrades import MIGRATIONS
from curation.workspace.conversations import search_conversations
from review_app.widgets.markdown_tree import markdown_tree
from tests.builders import conversation, store

# What was logged, and phrases that must find it and nothing else.
PHRASES = [
    ("I can\u2019t refund that.", ["I can't refund", "I can\u2019t refund"]),
    ("We won't ship it.", ["won\u2019t ship", "won\u00b4t ship"]),
    ("Store credit\r\n  is all", ["credit is all", "credit\nis all"]),
    ("This is **not** un*believ*able, `run_it`", ["is not unbelievable, run_it", "is **not** un"]),
    ("It is __quite__ _late_", ["is quite late", "is __quite__ _late_"]),
    ("Pay 40\u00a0€ in 3\u20135 days \u2014 or not…", ["40 € in 3-5 days - or not..."]),
    ("She said “no way” twice", ['said "no way" twice', "said no way twice"]),
    ("See [our rules](https://shop.test/a_(b)) now", ["See our rules now", "rules](https://shop"]),
    ("## Steps\n- open it\n> and wait\n\n1. then go", ["Steps open it and wait 1. then go"]),
    ("| Size | Cost |\n|:--|--:|\n| big | a\\|b |", ["Size\tCost\nbig\ta|b"]),
    (unicodedata.normalize("NFD", "Un CAFÉ 한국"), ["un café 한국"]),
    ("Eine Grö\u00adße mehr", [unicodedata.normalize("NFD", "GRÖSSE mehr")]),
    (
        json.dumps({"op": ">", "to": "Zoë\nsays \ud83d"}),
        ["op: >,\n  to: Zoë says", r"Zo\u00eb\nsays"],
    ),
    ('{"sku":7,"tags":["x"]}', ['{\n  "sku": 7,\n  "tags": [\n    "x"\n  ]\n}', "sku: 7, tags"]),
    (r"Open C:\new\table", [r"C:\new\table"]),
    ("Dear {{name}}, mail <EMAIL_1>", ["{{name}}", "mail <EMAIL_1>"]),
]


def found(context, text):
    return [hit.id for hit in search_conversations(context, Search(text=text)).conversations]


def check_phrases(context):
    for number, (_, phrases) in enumerate(PHRASES):
        for phrase in phrases:
            assert found(context, f'"{phrase}"') == [f"c{number}"], phrase
            assert f"c{number}" in found(context, phrase), phrase


@pytest.fixture
def filled(context):
    store(context, [conversation(f"c{n}", logged) for n, (logged, _) in enumerate(PHRASES)])
    return context


@pytest.mark.databases
def test_a_phrase_is_found_as_shown_as_logged_and_as_typed(filled):
    check_phrases(filled)
    for absent in ('"refund can\'t"', '"c0? I can\'t"', "cant", "[name]"):
        assert found(filled, absent) == [], absent
    with pytest.raises(BadInput, match="Add a word"):
        found(filled, "**")


@pytest.mark.databases
def test_the_upgrade_makes_earlier_text_findable_and_leaves_erased_text_out(filled):
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    store(filled, [conversation("gone", "A zebra"), *(conversation(f"x{n}") for n in range(200))])
    [file] = MIGRATIONS.glob("versions/*_fold_search_text.py")
    with filled.database.writing() as tx:
        erase_text(tx, ["gone"], filled.now())
        tx.execute(conversations.update().values(search_text="zebra"))
        with Operations.context(MigrationContext.configure(tx)):
            runpy.run_path(str(file))["upgrade"]()
        assert "zebra" not in " ".join(tx.scalars(sa.select(conversations.c.search_text)))
    check_phrases(filled)
    assert found(filled, '"order x199"') == ["x199"]


def shown(nodes):
    """The text that a browser copies from the card's elements."""
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            gap = "" if node[0] in ("em", "strong", "code") else "\n"
            label = node[1].get("marker") or node[1].get("language") or ""
            yield from (gap, label, gap, *shown(node[2:]), gap)


def test_any_part_of_formatted_text_is_found_and_quoted_as_written():
    lines = [
        *("# A title #", "- **Bold**: it\u2019s *so*", "  + inner_most __x__", ">> quoted `a|b`"),
        *("3) third, [a](b)", "\n---\n", "```sql\nselect *, 1-2 -- no\n```", "2*3 ~~old~~ <ID_1>"),
        "\n| a | b |\n|---|:-:|\n| 1 | **2** |\n",
    ]
    chance = random.Random(0)
    for _ in range(100):
        logged = "\n".join(chance.choices(lines, k=8))
        for text in (logged, "".join(shown(markdown_tree(logged) or [logged]))):
            start = chance.randrange(len(text))
            if term := folded(text[start : start + chance.randrange(1, 60)]):
                _, match, _ = excerpt({"messages": [{"role": "user", "content": logged}]}, term)
                assert folded(match) == term


def test_an_excerpt_keeps_the_case_and_the_signs(context):
    store(context, [conversation("a", "word " * 500 + "Sorry, I **can\u2019t**\ndo it, Sir.")])
    [hit] = search_conversations(context, Search(text='"i can\'t do"')).conversations
    assert hit.excerpt[0].endswith("word Sorry, ")
    assert hit.excerpt[1:] == ("I **can\u2019t** do", " it, Sir.")


def test_the_command_says_what_it_did_not_search(context, goldsift):
    store(context, [conversation("a", documents=[{"id": "d", "text": "A zebra"}])])
    assert "retrieved documents" in goldsift("conversation", "search", "zebra").err
