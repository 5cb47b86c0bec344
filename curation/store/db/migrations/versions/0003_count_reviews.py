"""Count the reviews that each item already has."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute(
        "UPDATE items SET reviews_given = (SELECT count(*) FROM assignments"
        " WHERE assignments.item_id = items.id AND assignments.state = 'answered')"
    )
