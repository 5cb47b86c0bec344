"""Putting a queue's conversations into groups, by metadata or by time."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from curation.model.pseudonyms import is_lost
from curation.review.failures import Period
from curation.review.metadata_values import comparable_values

MAX_GROUPS = 12
MISSING, OTHER = "(none)", "(other)"

Values = Mapping[str, Mapping[str, str]]


def fields_to_group_by(values: Values) -> tuple[str, ...]:
    """Find the metadata keys worth grouping by. An id or a latency has too many values."""
    seen = defaultdict(set)
    for metadata in values.values():
        for key in metadata:
            if not is_lost(metadata[key]):
                seen[key].add(metadata[key])
    most = max(MAX_GROUPS, len(values) // 4)
    return tuple(key for key in sorted(seen) if 1 < len(seen[key]) <= most)


def by_field(key: bytes, values: Values, field: str) -> dict[str, str]:
    """Group conversations by a value that redaction kept. The rarest values share one group."""
    logged = {each: metadata.get(field, MISSING) for each, metadata in values.items()}
    groups = comparable_values(key, logged)
    counts = Counter(groups.values())
    kept = {value for value, _ in counts.most_common(MAX_GROUPS - (len(counts) > MAX_GROUPS))}
    return {each: value if value in kept else OTHER for each, value in groups.items()}


def by_period(times: Mapping[str, datetime | None], period: Period) -> dict[str, str]:
    """Each conversation's group: the first day of its period, in UTC. Weeks start on Monday."""
    return {each: _start(time, period) if time else MISSING for each, time in times.items()}


def group_order(group: str) -> tuple[bool, bool, int, str]:
    """A sort key for groups: whole numbers by size, then words and dates, then the rest."""
    number = group.isdecimal()
    return group in (MISSING, OTHER), not number, len(group) if number else 0, group.casefold()


def _start(time: datetime, period: Period) -> str:
    day = time.astimezone(UTC).date()
    days_in = {"day": 0, "week": day.weekday(), "month": day.day - 1}[period]
    return (day - timedelta(days=days_in)).isoformat()
