"""Accounts, sessions and the audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("issuer", sa.Text(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("last_signed_in_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_accounts")),
        sa.UniqueConstraint("email", name=op.f("uq_accounts_email")),
        sa.UniqueConstraint("issuer", "subject", name=op.f("uq_accounts_issuer_subject")),
    )
    op.create_table(
        "attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("client", sa.Text(), nullable=False),
        sa.Column("counts_until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attempts")),
    )
    op.create_index(op.f("ix_attempts_client"), "attempts", ["client"], unique=False)
    op.create_index(op.f("ix_attempts_counts_until"), "attempts", ["counts_until"], unique=False)
    op.create_index(op.f("ix_attempts_who"), "attempts", ["who"], unique=False)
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
    op.create_table(
        "sign_in_switch",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("on_since", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sign_in_switch")),
    )
    op.create_table(
        "sessions",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("client", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["account"], ["accounts.key"], name=op.f("fk_sessions_account")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sessions")),
        sa.UniqueConstraint("hash", name=op.f("uq_sessions_hash")),
    )
    op.add_column("applied_categories", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.create_index(
        op.f("ix_assignments_state_queue_id_reviewer"),
        "assignments",
        ["state", "queue_id", "reviewer"],
        unique=False,
    )
    op.create_index(
        op.f("ix_conversations_redacted_under_erased_at"),
        "conversations",
        ["redacted_under", "erased_at"],
        unique=False,
    )
    op.add_column("draws", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("erasures", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("flags", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.create_index(op.f("ix_flags_flagged_at_id"), "flags", ["flagged_at", "id"], unique=False)
    op.create_index(
        op.f("ix_flags_flagged_by_flagged_at_id"),
        "flags",
        ["flagged_by", "flagged_at", "id"],
        unique=False,
    )
    op.add_column(
        "items", sa.Column("reviews_given", sa.Integer(), server_default="0", nullable=False)
    )
    op.create_index(
        "ix_items_short_of_reviews",
        "items",
        ["queue_id", "id"],
        unique=False,
        sqlite_where=sa.text("reviews_given < reviews_wanted"),
        postgresql_where=sa.text("reviews_given < reviews_wanted"),
    )
    op.add_column("judge_thresholds", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("judge_versions", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("labels", sa.Column("importer_signed_in", sa.Boolean(), nullable=True))
    op.create_index(
        "ix_labels_imported_by_person",
        "labels",
        ["imported_by", "created_at", "id"],
        unique=False,
        sqlite_where=sa.text("imported_by IS NOT NULL"),
        postgresql_where=sa.text("imported_by IS NOT NULL"),
    )
    op.create_index(
        "ix_labels_imported_in_time",
        "labels",
        ["created_at", "id"],
        unique=False,
        sqlite_where=sa.text("imported_by IS NOT NULL"),
        postgresql_where=sa.text("imported_by IS NOT NULL"),
    )
    op.create_index(
        op.f("ix_labels_item_id_reviewer_id"), "labels", ["item_id", "reviewer", "id"], unique=False
    )
    op.create_index(
        "ix_labels_own_by_person",
        "labels",
        ["reviewer", "created_at", "id"],
        unique=False,
        sqlite_where=sa.text("imported_by IS NULL"),
        postgresql_where=sa.text("imported_by IS NULL"),
    )
    op.create_index(
        "ix_labels_own_in_time",
        "labels",
        ["created_at", "id"],
        unique=False,
        sqlite_where=sa.text("imported_by IS NULL"),
        postgresql_where=sa.text("imported_by IS NULL"),
    )
    op.create_index(op.f("ix_labels_reviewer_id"), "labels", ["reviewer", "id"], unique=False)
    op.add_column("marks", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("marks", sa.Column("decider_signed_in", sa.Boolean(), nullable=True))
    op.add_column("proposal_comments", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("question_corrections", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("queues", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("releases", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("resolutions", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.create_index(
        op.f("ix_resolutions_decided_at_id"), "resolutions", ["decided_at", "id"], unique=False
    )
    op.create_index(
        op.f("ix_resolutions_decided_by_decided_at_id"),
        "resolutions",
        ["decided_by", "decided_at", "id"],
        unique=False,
    )
    op.add_column("rubric_versions", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("runs", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("test_split_looks", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("tokens", sa.Column("signed_in", sa.Boolean(), nullable=True))
    op.add_column("tokens", sa.Column("revoked_signed_in", sa.Boolean(), nullable=True))
    op.create_index(
        op.f("ix_verdicts_judge_judge_digest_question_answer"),
        "verdicts",
        ["judge", "judge_digest", "question", "answer"],
        unique=False,
    )
