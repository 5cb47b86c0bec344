"""What every use case relies on. A second `Database` stands for another process."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from curation.errors import Conflict, Unavailable
from curation.store.db.database import Database
from curation.store.db.group_commit import GroupFailed
from curation.store.privacy.erasure_blocklist import add_to_blocklist, read_blocklist

pytestmark = pytest.mark.databases


@pytest.fixture
def place(context, database_url):
    return database_url or context.database.file


def test_each_writer_sees_all_that_the_one_before_it_wrote(context, place):
    def count_on(_):
        with closing(Database(place)) as database:
            for _ in range(20):
                with database.writing() as tx:
                    add_to_blocklist(tx, [str(len(read_blocklist(tx)))])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_on, range(4)))
    with context.database.reading() as tx:
        assert read_blocklist(tx) == {str(number) for number in range(80)}


def test_a_reader_keeps_its_view_and_blocks_no_writer(context):
    with context.database.reading() as earlier:
        assert not read_blocklist(earlier)
        with context.database.writing() as tx:
            add_to_blocklist(tx, ["new"])
        assert not read_blocklist(earlier)
    with context.database.reading() as tx:
        assert read_blocklist(tx) == {"new"}


def test_a_writer_gives_up_on_another_process_and_can_try_again(context, place):
    with closing(Database(place, patience=0.1)) as other:
        with context.database.writing(), pytest.raises(Unavailable, match="lock"), other.writing():
            pass
        with other.writing() as tx:
            add_to_blocklist(tx, ["later"])
            assert read_blocklist(tx) == {"later"}


def test_a_write_inside_a_write_is_an_error_and_no_hang(place):
    with (
        closing(Database(place, patience=0.1)) as database,
        database.writing(),
        pytest.raises(Unavailable, match="busy"),
        database.writing(),
    ):
        pass


def test_a_failed_statement_spoils_nothing_for_the_next_transaction(context):
    with pytest.raises(sa.exc.IntegrityError), context.database.writing() as tx:
        tx.execute(sa.text("INSERT INTO refused_hashes VALUES ('twice'), ('twice')"))
    with context.database.writing() as tx:
        assert not read_blocklist(tx)


def test_threads_that_each_read_inside_a_read_do_not_wait_for_one_another(place):
    all_inside = threading.Barrier(10, timeout=60)

    def read_twice(_):
        with database.reading():
            all_inside.wait()
            with database.reading() as tx:
                return read_blocklist(tx)

    with closing(Database(place, patience=20)) as database, ThreadPoolExecutor(30) as pool:
        assert list(pool.map(read_twice, range(30))) == [frozenset()] * 30


def blocklist_at(place):
    with closing(Database(place)) as other, other.reading() as tx:
        return read_blocklist(tx)


def test_a_group_sees_its_own_writes_and_commits_them_together(context, place):
    with context.database.group_commit():
        for word in ("first", "second"):
            with context.database.writing() as tx:
                add_to_blocklist(tx, [word])
        with context.database.reading() as tx:
            assert read_blocklist(tx) == {"first", "second"}
        assert not blocklist_at(place)
    assert blocklist_at(place) == {"first", "second"}


def test_a_failed_write_undoes_its_whole_group_even_if_the_error_is_caught(context, place):
    def write(word, error=None):
        with context.database.writing() as tx:
            add_to_blocklist(tx, [word])
            if error:
                raise error

    def fail_midway():
        with context.database.group_commit():
            write("before")
            with pytest.raises(Conflict):
                write("half done", Conflict("No."))
            with pytest.raises(GroupFailed):
                write("after")

    with pytest.raises(GroupFailed):
        fail_midway()
    write("alone")
    assert blocklist_at(place) == {"alone"}
