"""Criteria: the one that a reviewer writes with a label, and what graders answered."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("labels", sa.Column("criterion", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "grader_answers",
        sa.Column("question_hash", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("question_hash", name=op.f("pk_grader_answers")),
    )
