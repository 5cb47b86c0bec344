"""A server that is down, restarted, set up otherwise or named wrongly."""

import random
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from curation.errors import BadInput, Unavailable
from curation.store.db.database import Database
from curation.store.db.upgrades import upgrade
from curation.store.privacy.erasure_blocklist import add_to_blocklist, read_blocklist
from tests.postgres import run_sql


@pytest.fixture
def url(own_postgres):
    return own_postgres.migrated_database()


@pytest.fixture
def database(url):
    with closing(Database(url)) as opened:
        yield opened


@pytest.fixture
def closed_port():
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        yield taken.getsockname()[1]


def refusals(database):
    with database.reading() as tx:
        return read_blocklist(tx)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg"])
def test_the_usual_spellings_of_a_url_work(url, scheme):
    with closing(Database(url.replace("postgresql", scheme, 1) + "?sslmode=disable")) as database:
        assert refusals(database) == set()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("postgresql://ann:hunter2@{host}/x", "Check that the database server is running"),
        ("postgresql://ann@{host}/x?password=hunter2", "Check that the database server is running"),
        ("postgresql://ann:a@hunter2@{host}/x", "write @ as %40"),
        ("postgresql://ann:hunter2/a@{host}/x", "/ as %2F"),
        ("postgresql://ann:hunter2%zz@{host}/x", "% as %25"),
        ("postgresql://ann:hunter2/x", "should look like"),
        ("postgresql://ann:hunter2@{host}/x?colour=red", "libpq's options"),
        ("mysql://ann:hunter2@{host}/x", "should look like"),
        ("host=127.0.0.1 password=hunter2", "should look like"),
    ],
)
def test_a_wrong_url_names_its_cause_and_never_the_password(
    goldsift, monkeypatch, tmp_path, closed_port, given, cause
):
    given = given.format(host=f"127.0.0.1:{closed_port}")
    monkeypatch.setenv("GOLDSIFT_DATABASE_URL", given)
    result = goldsift("init")
    with pytest.raises((BadInput, Unavailable)) as raised:
        refusals(Database(given))
    assert (result.code, cause in result.err, list(tmp_path.iterdir())) == (2, True, [])
    assert "hunter2" not in result.err + "".join(traceback.format_exception(raised.value))


def test_a_wrong_password_or_database_is_named(own_postgres, url):
    with pytest.raises(Unavailable, match="password authentication failed"):
        refusals(Database(url.replace(own_postgres.password, "hunter2")))
    with pytest.raises(Unavailable, match="does not exist"):
        refusals(Database(f"{url}_typo"))


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf_8_is_refused(own_postgres, encoding):
    url = own_postgres.new_database(f"TEMPLATE template0 ENCODING '{encoding}'")
    with pytest.raises(BadInput, match=rf"{encoding}.*\n.*createdb"):
        refusals(Database(url))


def test_a_role_that_may_not_make_tables_is_told_so(own_postgres):
    with closing(Database(own_postgres.url)) as theirs, pytest.raises(Unavailable, match="owns"):
        upgrade(theirs)


def test_a_crash_loses_no_commit_and_the_same_database_works_afterwards(own_postgres, database):
    with database.writing() as tx:
        add_to_blocklist(tx, ["acknowledged"])
    own_postgres.stop()
    try:
        with pytest.raises(Unavailable, match="Check that the database server is running"):
            refusals(database)
    finally:
        own_postgres.start()
    assert refusals(database) == {"acknowledged"}


def test_a_lost_connection_fails_only_the_transaction_that_was_using_it(url, database):
    def end_connections():
        others = "datname = current_database() AND application_name = 'goldsift'"
        run_sql(url, f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE {others}")

    def write_while_they_end():
        with database.writing() as tx:
            add_to_blocklist(tx, ["never acknowledged"])
            end_connections()

    with pytest.raises(Unavailable):
        write_while_they_end()
    assert refusals(database) == set()
    end_connections()
    assert refusals(database) == set()


def test_fifty_threads_fit_in_twenty_connections(database):
    def read_and_write(number):
        with database.reading() as tx:
            tx.execute(sa.text("SELECT pg_sleep(0.1)"))
        with database.writing() as tx:
            add_to_blocklist(tx, [str(number)])

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(read_and_write, range(50)))
    assert len(refusals(database)) == 50


def test_a_value_too_long_for_an_index_is_refused_plainly(database):
    with pytest.raises(BadInput, match="too long"), database.writing() as tx:
        add_to_blocklist(tx, [random.Random(1).randbytes(4000).hex()])
