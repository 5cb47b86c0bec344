"""Alembic runs this with the connection that `upgrade` hands it."""

from alembic import context

from curation.store.db.table_versions import watch_every_table

connection = context.config.attributes["connection"]
context.configure(connection=connection, render_as_batch=True)
context.run_migrations()
watch_every_table(connection)

if connection.dialect.name == "postgresql":
    from curation.store.db.postgres_cleanup import keep_prose_out_of_statistics

    keep_prose_out_of_statistics(connection)
