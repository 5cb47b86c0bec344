"""Every version of every rubric, and which rewordings were declared to be corrections."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from curation.model.rubric import Question, Rubric, RubricVersion
from curation.store.access.people import who_and_when
from curation.store.db.schema import Transaction, table_with_id

rubric_versions = table_with_id(
    "rubric_versions",
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("rubric", sa.JSON, nullable=False),
    *who_and_when("created"),
    sa.UniqueConstraint("name", "version"),
)

question_corrections = table_with_id(
    "question_corrections",
    sa.Column("old_digest", sa.Text, nullable=False),
    sa.Column("new_digest", sa.Text, nullable=False),
    *who_and_when("declared"),
)


def record_rubric(tx: Transaction, rubric: Rubric, *, by: str, at: datetime) -> RubricVersion:
    """Record a new version, or return the latest one if nothing has changed since."""
    earlier = rubric_history(tx, rubric.name)
    if earlier and earlier[-1].rubric.digest() == rubric.digest():
        return earlier[-1]
    insert = rubric_versions.insert().values(
        name=rubric.name,
        version=len(earlier) + 1,
        rubric=rubric.model_dump(mode="json"),
        created_by=by,
        created_at=at,
    )
    return _version(tx.execute(insert.returning(rubric_versions)).one())


def rubric_history(tx: Transaction, name: str) -> list[RubricVersion]:
    """List a rubric's versions, oldest first."""
    query = sa.select(rubric_versions).where(rubric_versions.c.name == name)
    return [_version(row) for row in tx.execute(query.order_by(rubric_versions.c.version))]


def version_authors(tx: Transaction, name: str) -> dict[int, tuple[str, datetime]]:
    """Who recorded each version, and when."""
    query = sa.select(*rubric_versions.c["version", "created_by", "created_at"])
    return {row[0]: (row[1], row[2]) for row in tx.execute(query.filter_by(name=name))}


def add_correction(tx: Transaction, old: str, new: str, *, by: str, at: datetime) -> None:
    row = {"old_digest": old, "new_digest": new, "declared_by": by, "declared_at": at}
    tx.execute(question_corrections.insert(), row)


def comparable_digests(tx: Transaction, digest: str) -> set[str]:
    """This question's digest, and all that a chain of corrections links to it."""
    query = sa.select(question_corrections.c.old_digest, question_corrections.c.new_digest)
    links = [set(link) for link in tx.execute(query)]
    linked = {digest}
    while more := {each for link in links if link & linked for each in link} - linked:
        linked |= more
    return linked


def respellings(tx: Transaction, question: Question) -> dict[str, str]:
    """Map each answer, as the wordings linked by corrections spell it, to this question's own."""
    if not (linked := comparable_digests(tx, question.digest()) - {question.digest()}):
        return {}
    rubrics = map(Rubric.model_validate, tx.scalars(sa.select(rubric_versions.c.rubric)))
    listed = question.kind_rules.listed_answers
    return {
        theirs: own
        for rubric in rubrics
        for other in rubric.questions
        if other.digest() in linked
        for theirs, own in zip(listed(other), listed(question), strict=True)
        if not question.is_answer(theirs)
    }


def _version(row: sa.Row[Any]) -> RubricVersion:
    return RubricVersion(id=row.id, version=row.version, rubric=row.rubric)
