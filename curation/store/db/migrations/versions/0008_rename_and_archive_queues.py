"""A queue's former names, and when it was archived."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "queues", sa.Column("former_names", sa.JSON(), nullable=False, server_default="[]")
    )
    op.add_column("queues", sa.Column("archived_at", sa.DateTime(), nullable=True))
