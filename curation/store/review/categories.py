"""Failure categories. Labels point to them by id, so renaming or merging one loses no label."""

from collections.abc import Callable
from functools import lru_cache

import sqlalchemy as sa

from curation.model.label import Category, Stage
from curation.model.people import name_key
from curation.store.db.compiled import Compiled, Row
from curation.store.db.schema import Transaction, metadata, table_with_id

categories = table_with_id(
    "categories",
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("description", sa.Text, nullable=False),
    sa.Column("retired", sa.Boolean, nullable=False),
    # Always a category that is not itself merged.
    sa.Column("merged_into", sa.ForeignKey("categories.id")),
)

# Earlier names stay, so that a card or a file that still uses one is understood.
category_names = sa.Table(
    "category_names",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("category_id", sa.ForeignKey(categories.c.id), nullable=False),
)

_FIELDS = tuple(Category.model_fields)
_ALL = Compiled(
    sa.select(categories.c.merged_into, *categories.c[_FIELDS]).order_by(categories.c.id)
)
_NAMED = Compiled(sa.select(category_names.c.category_id).filter_by(key=sa.bindparam("key")))


def add_category(
    tx: Transaction, name: str, *, stage: Stage = "other", description: str = ""
) -> Category:
    insert = categories.insert().values(
        name=name, stage=stage, description=description, retired=False
    )
    category = _category(tx.execute(insert.returning(*categories.c[_FIELDS])).one())
    tx.execute(category_names.insert().values(key=name_key(name), category_id=category.id))
    return category


def rewrite_descriptions(tx: Transaction, rewrite: Callable[[str], str]) -> None:
    """Rewrite every description, since one may quote text that has to be removed."""
    for number, description in tx.execute(sa.select(*categories.c["id", "description"])).all():
        if (new := rewrite(description)) != description:
            tx.execute(categories.update().filter_by(id=number).values(description=new))


def find_category(tx: Transaction, name: str) -> Category | None:
    """Find the category that has this name, or that once had it."""
    category_id = _NAMED.scalar(tx, key=name_key(name))
    return None if category_id is None else present_categories(tx)[category_id]


def was_merged(tx: Transaction, name: str) -> bool:
    """Whether this was the name of a category that has been merged into another."""
    found = find_category(tx, name)
    if found is None or name_key(found.name) == name_key(name):
        return False
    return bool(found.id != _NAMED.scalar(tx, key=name_key(name)))


def present_categories(tx: Transaction) -> dict[int, Category]:
    """Map every id that a label may hold to its category, following merges."""
    found = [(merged_into, _category(tuple(row))) for merged_into, *row in _ALL.rows(tx)]
    by_id = {each.id: each for _, each in found}
    return {each.id: by_id[merged_into or each.id] for merged_into, each in found}


def all_categories(tx: Transaction) -> list[Category]:
    """List the categories, oldest first, including retired ones but not merged ones."""
    return [each for stored_id, each in present_categories(tx).items() if each.id == stored_id]


def update_category(tx: Transaction, category: Category) -> None:
    """Store its name, stage, description and retirement. Its earlier names still find it."""
    values = category.model_dump(exclude={"id"})
    tx.execute(categories.update().where(categories.c.id == category.id).values(values))
    if find_category(tx, category.name) is None:
        name = {"key": name_key(category.name), "category_id": category.id}
        tx.execute(category_names.insert(), name)


def merge_category(tx: Transaction, source: Category, target: Category) -> None:
    absorbed = (categories.c.id == source.id) | (categories.c.merged_into == source.id)
    tx.execute(categories.update().where(absorbed).values(merged_into=target.id))


@lru_cache(maxsize=1024)
def _category(row: Row) -> Category:
    return Category(**dict(zip(_FIELDS, row, strict=True)))
