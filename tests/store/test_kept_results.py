"""A second `Database` stands for another process."""

import weakref
from contextlib import closing

import pytest
import sqlalchemy as sa

from curation.model.people import Actor
from curation.store.access.people import register_person
from curation.store.conversations.records import conversations
from curation.store.db.database import Database
from curation.store.db.kept_results import kept
from curation.store.db.table_versions import VERSIONS_TABLE, read_versions
from curation.store.privacy.erasure_blocklist import add_to_blocklist, read_blocklist
from curation.store.review.labels import exposures, record_exposure
from tests.builders import conversation, store

pytestmark = pytest.mark.databases


@kept(most=2)
def blocked(tx, prefix=""):
    return {each for each in read_blocklist(tx) if each.startswith(prefix)}


@kept(most=2)
def blocked_in_order(tx):
    return sorted(blocked(tx))


@kept(most=1)
def exposed(tx):
    return set(tx.scalars(sa.select(exposures.c.conversation_id)))


def read(context, function, *arguments):
    with context.database.reading() as tx:
        return function(tx, *arguments)


def test_a_result_lasts_until_another_process_writes_what_it_read(context, database_url):
    inner, outer = read(context, blocked), read(context, blocked_in_order)
    with closing(Database(database_url or context.database.file)) as other:
        with other.writing() as tx:
            register_person(tx, Actor(name="Ana"))
        assert read(context, blocked) is inner
        assert read(context, blocked_in_order) is outer
        with context.database.reading() as earlier:
            assert not read_blocklist(earlier)
            with other.writing() as tx:
                add_to_blocklist(tx, ["new"])
            assert read(context, blocked_in_order) == ["new"]
            assert blocked_in_order(earlier) == []
    assert read(context, blocked_in_order) == ["new"]

    with context.database.writing() as tx:
        for more in ("b", "c"):
            add_to_blocklist(tx, [more])
            assert more in blocked(tx)
        tx.exec_driver_sql("UPDATE refused_hashes SET hash = 'a' WHERE hash = 'new'")
    assert read(context, blocked) == {"a", "b", "c"}


def test_rows_that_go_by_a_cascade_leave_the_memory_too(context):
    store(context, [conversation("c1")])
    with context.database.writing() as tx:
        record_exposure(tx, "Ana", ["c1"], context.now())
    result = weakref.ref(read(context, exposed))
    assert result() == {"c1"}
    with context.database.writing() as tx:
        tx.execute(conversations.delete())
    read(context, blocked)
    assert result() is None
    assert read(context, exposed) == set()


def test_only_the_results_used_last_are_kept(context):
    first, second = read(context, blocked, "a"), read(context, blocked, "b")
    read(context, blocked, "a")
    read(context, blocked, "c")
    assert read(context, blocked, "a") is first
    assert read(context, blocked, "b") is not second


def test_every_table_has_a_version(context):
    with context.database.reading() as tx:
        assert {*read_versions(tx), VERSIONS_TABLE} == set(sa.inspect(tx).get_table_names())
