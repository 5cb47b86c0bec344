"""Comparisons, span notes, written answers, and the metadata that a queue shows."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column(
        "queues", sa.Column("shown_fields", sa.JSON(), nullable=False, server_default="[]")
    )
    op.add_column("labels", sa.Column("shown_left", sa.Text(), nullable=True))
    op.add_column("verdicts", sa.Column("flip", sa.Text(), nullable=True))
    # Until this revision, only a label's main note was ever grouped.
    op.add_column(
        "applied_categories",
        sa.Column("notes", sa.JSON(), nullable=False, server_default='["note"]'),
    )
    op.create_table(
        "label_notes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("question", sa.Text(), nullable=True),
        sa.Column("message", sa.Integer(), nullable=True),
        sa.Column("tool_call", sa.Integer(), nullable=True),
        sa.Column("category_id", sa.Integer(), nullable=True),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["label_id"], ["labels.id"], name=op.f("fk_label_notes_label_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name=op.f("fk_label_notes_item_id")),
        sa.ForeignKeyConstraint(
            ["category_id"], ["categories.id"], name=op.f("fk_label_notes_category_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_label_notes")),
    )
    op.create_index(op.f("ix_label_notes_label_id"), "label_notes", ["label_id"])
    op.create_index(op.f("ix_label_notes_item_id"), "label_notes", ["item_id"])
