"""Every version of every judge, and the thresholds that curators chose. Both are only appended."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from curation.model.judge import JudgeVersion
from curation.model.people import name_key
from curation.store.access.people import who_and_when
from curation.store.db.schema import Transaction, table_with_id

judge_versions = table_with_id(
    "judge_versions",
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("judge", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("definition", sa.JSON(none_as_null=True)),
    sa.Column("simulated", sa.Boolean, nullable=False),
    *who_and_when("created"),
    sa.UniqueConstraint("key", "version"),
    sa.UniqueConstraint("key", "digest"),
)

judge_thresholds = table_with_id(
    "judge_thresholds",
    sa.Column("judge", sa.Text, nullable=False),
    sa.Column("question", sa.Text, nullable=False),
    sa.Column("threshold", sa.Double),
    *who_and_when("chosen"),
)


def record_judge_version(
    tx: Transaction,
    judge: str,
    digest: str,
    *,
    definition: dict[str, Any] | None = None,
    label: str = "",
    simulated: bool = False,
    by: str,
    at: datetime,
) -> JudgeVersion:
    """Return the version with this digest, adding it if it is new. The first spelling is kept."""
    earlier = judge_history(tx, judge)
    if known := next((each for each in earlier if each.digest == digest), None):
        return known
    new = JudgeVersion(
        judge=earlier[0].judge if earlier else judge,
        version=len(earlier) + 1,
        digest=digest,
        label=label,
        definition=definition,
        simulated=simulated,
        created_by=by,
        created_at=at,
    )
    tx.execute(judge_versions.insert(), new.model_dump() | {"key": name_key(judge)})
    return new


def judge_history(tx: Transaction, judge: str | None = None) -> list[JudgeVersion]:
    """One judge's versions, or every judge's, oldest first."""
    query = sa.select(judge_versions).order_by(judge_versions.c.id)
    if judge is not None:
        query = query.where(judge_versions.c.key == name_key(judge))
    return [JudgeVersion.model_validate(row, from_attributes=True) for row in tx.execute(query)]


def recorded_judge_name(tx: Transaction, judge: str) -> str:
    """The name that this judge's verdicts carry."""
    query = sa.select(judge_versions.c.judge).where(judge_versions.c.key == name_key(judge))
    return str(tx.scalar(query.limit(1)) or judge)


def append_threshold(
    tx: Transaction, judge: str, question: str, threshold: float | None, *, by: str, at: datetime
) -> None:
    row = {"judge": judge, "question": question, "threshold": threshold}
    tx.execute(judge_thresholds.insert(), row | {"chosen_by": by, "chosen_at": at})


def chosen_threshold(tx: Transaction, judge: str, question: str) -> float | None:
    query = sa.select(judge_thresholds.c.threshold).filter_by(judge=judge, question=question)
    threshold: float | None = tx.scalar(query.order_by(judge_thresholds.c.id.desc()).limit(1))
    return threshold
