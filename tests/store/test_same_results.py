"""Where the two databases would differ if left to themselves."""

import random
from datetime import UTC, datetime, timedelta, timezone

import pytest
import sqlalchemy as sa

from curation.errors import BadInput, NotFound
from curation.model.search import Search
from curation.store.conversations.records import get_conversation, get_conversations, replace_text
from curation.store.judges.versions import append_threshold, chosen_threshold
from curation.store.privacy.erasure_blocklist import add_to_blocklist, refused_hashes
from curation.store.queues.records import get_queue, items
from curation.workspace.conversations import export_logs, import_logs, search_conversations
from tests.builders import conversation, make_queue, store
from tests.sampling.chat_logs import chat, logs

pytestmark = pytest.mark.databases


def found(context, **search):
    return sorted(hit.id for hit in search_conversations(context, Search(**search)).conversations)


def test_any_text_comes_back_as_it_was_and_sorts_by_code_point(context):
    draw = random.Random(1)
    texts = {"".join(draw.choices("\0\1\2 aBé%\\_İ😀", k=draw.randint(1, 5))) for _ in range(400)}
    with context.database.writing() as tx:
        add_to_blocklist(tx, texts)
        query = sa.select(refused_hashes.c.hash).order_by(refused_hashes.c.hash)
        assert list(tx.scalars(query)) == sorted(texts)


def test_a_conversation_keeps_its_nuls_numbers_key_order_and_instant(context):
    metadata = {"z": "a\0b", "a": 2**70, "tiny": 1e-320, "sum": 0.1 + 0.2, "whole": 1.0}
    at = datetime(2026, 3, 29, 2, 30, 0, 123456, timezone(timedelta(hours=-9)))
    given = conversation("c\0", "re\0ply", metadata=metadata, timestamp=at)
    store(context, [given])
    with context.database.reading() as tx:
        back = get_conversation(tx, "c\0")
    assert (back, repr(back.metadata), back.timestamp.tzinfo) == (given, repr(metadata), UTC)


def test_a_name_that_cannot_exist_is_not_found_or_is_refused(context):
    with context.database.reading() as tx:
        with pytest.raises(NotFound):
            get_queue(tx, "a\0b")
        with pytest.raises(BadInput, match="half of a character"):
            get_conversation(tx, "\ud83d")


def test_numbers_have_64_bits_and_sums_are_plain(context):
    make_queue(context, conversations=2)
    wanted = items.c.reviews_wanted
    with context.database.writing() as tx:
        tx.execute(items.update().values(reviews_wanted=2**40))
        total, mean = tx.execute(sa.select(sa.func.sum(wanted), sa.func.avg(items.c.id))).one()
        append_threshold(tx, "j", "q", 0.1 + 0.2, by="lead", at=context.now())
        assert repr((total, mean, chosen_threshold(tx, "j", "q"))) == repr((2**41, 1.5, 0.1 + 0.2))
    with pytest.raises(BadInput, match="too large"), context.database.writing() as tx:
        tx.execute(items.update().values(reviews_wanted=2**64))


def test_rewriting_a_row_does_not_move_it(context):
    store(context, [conversation(name) for name in "abc"])
    with context.database.writing() as tx:
        replace_text(tx, conversation("a", "Changed."))
        assert list(get_conversations(tx, "cba")) == ["a", "b", "c"]


def test_search_ignores_case_in_any_script_and_takes_wildcards_as_text(context):
    replies = {"de": "STRASSE Ärger", "el": "ΟΔΟΣ", "odd": "100% a_b c\\d", "plain": "1000 axb"}
    store(context, [conversation(name, reply) for name, reply in replies.items()])
    wanted = {"straße ärger": "de", "οδος": "el", "100%": "odd", "a_b": "odd", "c\\d\0": "odd"}
    assert {text: found(context, text=text) for text in wanted} == {
        text: [name] for text, name in wanted.items()
    }


def test_metadata_is_matched_as_it_was_written(context):
    values = {"true": True, "1": 1.0, "1e-07": 1e-7, str(2**70): 2**70, 'é "x"': 'é "x"'}
    values |= {"a\0b": "a\0b", "\\u0000": "\\u0000", "Eu": "Eu", "eu": "eu"}
    stored = [conversation(f"c{n}", metadata={"é k": v}) for n, v in enumerate(values.values())]
    store(context, [*stored, conversation("nested", metadata={"in": {"é k": "eu"}})])
    assert [found(context, metadata={"é k": typed}) for typed in values] == [
        [each.id] for each in stored
    ]


def test_an_id_too_long_for_an_index_is_replaced_and_still_known_again(context):
    long_id = "".join(random.Random(1).choices("~!^*+|<>{}", k=9000))
    log = logs([chat("c") | {"id": long_id}])
    first, second = import_logs(context, log), import_logs(context, log)
    [stored] = export_logs(context)
    assert (first.added, second.duplicate, stored.id[:3]) == (1, 1, "gs-")
