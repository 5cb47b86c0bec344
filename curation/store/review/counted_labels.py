"""The rules of `model/counted_labels.py` as a condition for queries."""

import sqlalchemy as sa

from curation.model.counted_labels import COUNTED_STATUSES, IGNORED_STATUS
from curation.store.review.labels import labels

_later = labels.alias()
IS_CURRENT = labels.c.status.in_(COUNTED_STATUSES) & ~sa.exists().where(
    _later.c.item_id == labels.c.item_id,
    _later.c.reviewer == labels.c.reviewer,
    _later.c.id > labels.c.id,
    _later.c.status != IGNORED_STATUS,
)
