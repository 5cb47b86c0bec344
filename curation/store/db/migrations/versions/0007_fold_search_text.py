"""Compute the text that is searched again, without formatting."""

import sqlalchemy as sa
from alembic import op

from curation.model.search_text import search_text

revision = "0007"
down_revision = "0006"

_AT_ONCE = 200


def upgrade() -> None:
    number, transcript = sa.column("number", sa.Integer), sa.column("transcript", sa.JSON)
    conversations = sa.table("conversations", number, transcript, sa.column("search_text", sa.Text))
    some = sa.select(number, transcript).order_by(number).limit(_AT_ONCE)
    update = conversations.update().where(number == sa.bindparam("which"))
    tx = op.get_bind()
    rows = tx.execute(some).all()
    while rows:
        tx.execute(update, [{"which": n, "search_text": search_text(each)} for n, each in rows])
        rows = tx.execute(some.where(number > rows[-1].number)).all()
