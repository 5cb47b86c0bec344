"""Erasure, as seen in the data folder of a real server."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import psycopg
import pytest

from curation.model.privacy import ErasureRequest
from curation.store.conversations.records import count_conversations
from curation.store.db.database import Database
from curation.workspace.privacy import erase, finish_erasures
from tests.builders import conversation, label, make_queue
from tests.postgres import fresh_database, run_sql

WORD = "zanzibarquokka"
THAT_ONE = ErasureRequest(conversation="gone")


@pytest.fixture
def database_url(own_postgres, monkeypatch):
    with fresh_database(own_postgres) as url:
        monkeypatch.setenv("GOLDSIFT_DATABASE_URL", url)
        yield url


@pytest.fixture
def holding(own_postgres, database_url):
    """How many files of tables, indexes and catalogs hold the word."""
    files = own_postgres.table_files
    return lambda: sum(WORD.encode() in file.read_bytes() for file in files(database_url))


def fill(context, database_url, others=3):
    """A short text, which stays in its row, and one that is stored apart and uncompressed."""
    noise = random.Random(1).randbytes(9000).hex()
    gone = conversation("gone", messages=[{"role": "user", "content": f"{WORD} {noise} {WORD}"}])
    make_queue(context, conversations=[gone, *(conversation(f"c{n}") for n in range(others))])
    make_queue(context, "twice", conversations=[gone])
    for queue in ("q", "twice"):
        label(context, "ann", "gone", queue)
    run_sql(database_url, f"UPDATE labels SET note = '{WORD}'")
    run_sql(database_url, "ANALYZE labels, conversations")


@contextmanager
def impatient(context, database_url):
    with closing(Database(database_url, patience=0.3)) as database:
        yield replace(context, database=database)


@pytest.mark.parametrize("others", [0, 3])
def test_erased_text_leaves_tables_and_statistics(context, database_url, holding, others):
    fill(context, database_url, others)
    assert holding() == 3
    assert erase(context, THAT_ONE).record.finished
    assert holding() == 0


@pytest.mark.parametrize("which", ["a reader here", "a writer elsewhere on the server"])
def test_an_old_transaction_leaves_it_unfinished_until_it_has_ended(
    context, database_url, own_postgres, holding, which
):
    fill(context, database_url)
    with psycopg.connect(database_url if "here" in which.split() else own_postgres.url) as old:
        old.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        old.execute("SELECT 1" if "reader" in which else "SELECT pg_current_xact_id()")
        with impatient(context, database_url) as eraser:
            assert not erase(eraser, THAT_ONE).record.finished
    assert (holding() > 0, finish_erasures(context), holding()) == (True, True, 0)


def test_reviewers_go_on_while_the_rewrite_waits_for_a_table(context, database_url):
    fill(context, database_url)
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND mode = 'AccessExclusiveLock'"
    with ThreadPoolExecutor(1) as pool:
        with psycopg.connect(database_url) as report:
            report.execute("LOCK conversations IN ACCESS SHARE MODE")
            cleared = pool.submit(context.database.purge_deleted)
            while not run_sql(database_url, waiting):
                assert not cleared.done()
            assert label(context, "ben", "c0").status == "answered"
            with context.database.reading() as tx:
                assert (count_conversations(tx), cleared.done()) == (4, False)
        assert cleared.result()
