"""Queries with which `doctor` checks a database's integrity."""

from typing import NamedTuple

import sqlalchemy as sa

from curation.store.db.schema import Transaction
from curation.store.db.upgrades import tables_at
from curation.store.golden.proposals import golden_sets
from curation.store.golden.releases import releases
from curation.store.privacy.erasure import erasures
from curation.store.queues.records import draws, items, queues
from curation.store.review.assignments import assignments


class BrokenLink(NamedTuple):
    """Rows whose foreign key points at nothing. `removal` is SQL that deletes them."""

    table: str
    target: str
    rows: int
    removal: str


def is_file_damaged(tx: Transaction) -> bool:
    """Run SQLite's integrity check. PostgreSQL's files are not checked."""
    if tx.dialect.name != "sqlite":
        return False
    return bool(tx.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok")


def missing_parts(tx: Transaction, revision: str) -> list[str]:
    """List the missing tables, and the missing columns as TABLE.COLUMN."""
    columns = sa.inspect(tx).get_multi_columns()
    present = {table: {each["name"] for each in found} for (_, table), found in columns.items()}
    missing = []
    for table in tables_at(revision):
        if table.name in present:
            lacking = (each.name for each in table.c if each.name not in present[table.name])
            missing += [f"{table.name}.{name}" for name in lacking]
        else:
            missing.append(table.name)
    return missing


def broken_links(tx: Transaction, revision: str) -> list[BrokenLink]:
    """Find broken foreign keys. They occur only if someone edited with constraints off."""
    broken = []
    for table in tables_at(revision):
        for link in sorted(table.foreign_key_constraints, key=lambda each: str(each.name)):
            target = link.referred_table.alias("target")
            matches = (target.c[key.column.name] == key.parent for key in link.elements)
            given = (column.is_not(None) for column in link.columns)
            dangling = sa.and_(*given, ~sa.exists().where(*matches).correlate(table))
            if rows := tx.scalar(sa.select(sa.func.count()).select_from(table).where(dangling)):
                removal = " ".join(str(table.delete().where(dangling).compile(tx)).split())
                broken.append(BrokenLink(table.name, link.referred_table.name, rows, removal))
    return broken


def miscounted_items(tx: Transaction) -> tuple[int, str]:
    """Count the items whose number of reviews is wrong, and return SQL that fixes them."""
    answered = (assignments.c.item_id == items.c.id) & (assignments.c.state == "answered")
    given = sa.select(sa.func.count()).where(answered).scalar_subquery()
    wrong = tx.scalar(sa.select(sa.func.count()).where(items.c.reviews_given != given))
    mend = items.update().values(reviews_given=given)
    sql = mend.compile(tx, compile_kwargs={"literal_binds": True})
    return wrong or 0, " ".join(str(sql).split())


# These name only columns of the first revision, since `doctor` upgrades nothing.


def recorded_releases(tx: Transaction) -> list[tuple[str, int, str | None]]:
    """List each release's set, version and digest."""
    query = sa.select(golden_sets.c.name, releases.c.version, releases.c.digest).join(releases)
    rows = tx.execute(query.order_by(golden_sets.c.key, releases.c.version))
    return [(row.name, row.version, row.digest) for row in rows]


def populations_in_use(tx: Transaction) -> dict[str, str]:
    """The catalog files that a top-up would need, each with the name of its open queue."""
    query = sa.select(queues.c.name, draws.c.draw).join(draws).where(queues.c.closed_at.is_(None))
    recipes = ((row.name, row.draw["settings"].get("recipe", {})) for row in tx.execute(query))
    return {file: queue for queue, recipe in recipes for file in recipe.get("populations", ())}


def has_unfinished_erasure(tx: Transaction) -> bool:
    return tx.scalar(sa.select(erasures.c.id).where(~erasures.c.finished).limit(1)) is not None
