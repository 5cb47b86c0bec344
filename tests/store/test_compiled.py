"""A compiled statement does what SQLAlchemy's own `execute` does."""

from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from curation.errors import BadInput
from curation.model.people import Actor
from curation.store.access.people import recorded_name, register_person
from curation.store.db.compiled import Compiled, among, insert_into
from curation.store.db.kept_results import kept
from curation.store.db.schema import UtcTime

pytestmark = pytest.mark.databases

KINDS = {"word": sa.Text, "at": UtcTime, "data": sa.JSON, "flag": sa.Boolean, "share": sa.Double}
things = sa.Table(
    "things",
    sa.MetaData(),
    sa.Column("number", sa.Integer, unique=True),
    *(sa.Column(name, kind) for name, kind in KINDS.items()),
)
INSERT = insert_into(things)
AMONG = Compiled(sa.select(things).where(among(things.c.word)).order_by(things.c.number))
AT = datetime(2026, 3, 2, 9, 0, 0, 1, tzinfo=UTC)


def thing(number, word):
    return {
        "number": number,
        "word": word,
        "at": AT,
        "data": {"é": [1]},
        "flag": True,
        "share": 0.1,
    }


def test_values_come_back_as_they_went_in_however_many_are_asked_for(context):
    given = [thing(number, f"100% \0\1 {number}") for number in range(40)]
    with context.database.writing() as tx:
        things.create(tx)
        for each in given:
            INSERT.run(tx, **each)
        assert tx.execute(sa.select(things).order_by(things.c.number)).mappings().all() == given
        found = AMONG.rows_among(tx, [each["word"] for each in given[:35]] * 2)
    assert [list(row) for row in found] == [list(each.values()) for each in given[:35]]


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (thing(2, "private \ud800"), BadInput),
        (thing(10**30, "private"), BadInput),
        (thing(1, "private"), sa.exc.IntegrityError),
    ],
)
def test_errors_are_the_usual_ones_and_quote_no_value(context, row, error):
    with context.database.writing() as tx:
        things.create(tx)
        INSERT.run(tx, **thing(1, "first"))
    with pytest.raises(error) as raised, context.database.writing() as tx:
        INSERT.run(tx, **row)
    assert "private" not in str(raised.value)


def test_a_kept_result_that_was_read_with_one_follows_its_table(context):
    spelling = kept(most=1)(recorded_name)
    with context.database.reading() as tx:
        assert spelling(tx, "zed") == "zed"
    with context.database.writing() as tx:
        register_person(tx, Actor(name="Zed"))
    with context.database.reading() as tx:
        assert spelling(tx, "zed") == "Zed"
