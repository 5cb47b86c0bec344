import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from curation.errors import Conflict, Unavailable
from curation.store.access.people import recorded_name, register_person
from curation.store.conversations.records import count_conversations
from curation.store.db.schema import metadata
from curation.store.db.upgrades import OWN_TABLES
from curation.workspace import create_workspace, open_workspace
from tests.builders import acting, conversation, declare_every_table, store

pytestmark = pytest.mark.databases


def test_the_migrations_build_exactly_the_tables_that_the_code_uses(context):
    declare_every_table()
    with context.database.reading() as tx:
        records = {"include_name": lambda name, *_: name not in OWN_TABLES}
        assert compare_metadata(MigrationContext.configure(tx, opts=records), metadata) == []


def test_a_workspace_from_a_newer_version_is_refused(context):
    with context.database.writing() as tx:
        tx.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Conflict, match="newer Goldsift"):
        open_workspace(context.folder, context.actor)


def test_a_write_that_fails_leaves_nothing(context):
    def write_and_fail():
        with context.database.writing() as tx:
            register_person(tx, acting(context, "Ana").actor)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_fail()
    with context.database.reading() as tx:
        assert recorded_name(tx, "ana") == "ana"


def test_making_a_workspace_again_keeps_its_key_records_and_edits(context):
    store(context, [conversation("c1")])
    rubric = context.folder / "rubrics" / "default.toml"
    rubric.write_text("# mine")
    again = create_workspace(context.folder, context.actor)
    with again.database.reading() as tx:
        assert (again.key, count_conversations(tx), rubric.read_text()) == (
            context.key,
            1,
            "# mine",
        )


@pytest.mark.databases("sqlite")
def test_a_damaged_database_is_reported_plainly(context):
    context.database.close()
    (context.folder / "goldsift.db").write_bytes(b"not a database" * 100)
    with pytest.raises(Unavailable, match="database cannot be used"):
        open_workspace(context.folder, context.actor)
