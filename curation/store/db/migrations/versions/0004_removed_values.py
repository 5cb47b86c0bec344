"""Fingerprints of removed text, and marks that follow one into a conversation's copies."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "removed_values",
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("how", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "fingerprint", "how", name=op.f("pk_removed_values")),
    )
    op.add_column("marks", sa.Column("follows", sa.Integer(), nullable=True))
    for column in ("thread_hash", "content_hash"):
        op.create_index(op.f(f"ix_conversations_{column}"), "conversations", [column])
