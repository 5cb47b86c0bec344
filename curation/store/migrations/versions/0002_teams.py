"""Accounts, sessions and the audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("signed_in", sa.Boolean(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
    )
    op.create_index(op.f("ix_events_at_id"), "events", ["at", "id"], unique=False)
    op.create_index(op.f("ix_events_kind_at_id"), "events", ["kind", "at", "id"], unique=False)
    op.create_index(op.f("ix_events_person_at_id"), "events", ["person", "at", "id"], unique=False)
    op.create_index(
        op.f("ix_events_person_kind_at_id"), "events", ["person", "kind", "at", "id"], unique=False
    )
