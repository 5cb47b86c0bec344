"""Which of a label's notes a curator's category was applied for."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    # Until this revision, only a label's main note was ever grouped.
    op.add_column(
        "applied_categories",
        sa.Column("notes", sa.JSON(), nullable=False, server_default='["note"]'),
    )
