"""Random and stratified samples and their top-ups. A random sample has a single stratum."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from curation.model.queue import EVERYTHING
from curation.model.sampling import SamplePlan
from curation.sampling.catalog.database import Catalog, CatalogRow
from curation.sampling.catalog.filters import field_text
from curation.sampling.catalog.identity import lot_of
from curation.sampling.catalog.rows import NO_STRATUM
from curation.sampling.catalog.signals import Metadata
from curation.sampling.strategies.allocation import allocate, extend

_LONGEST_NAME = 100


@dataclass(frozen=True)
class StrataSample:
    """The sampled rows. Strata are numbered, since their names are known only after redaction.

    `members` gives the stratum of each conversation that is new to the queue's population.
    """

    rows: list[CatalogRow] = field(default_factory=list)
    sizes: dict[int, int] = field(default_factory=dict)
    members: pa.Table | None = None
    fixed_names: dict[int, str] = field(default_factory=dict)


def sample_strata(
    catalog: Catalog, plan: SamplePlan, salt: str, first_number: int = 0
) -> StrataSample:
    if not (found := catalog.strata()):
        return StrataSample()
    size = plan.size.of(sum(found.values()))
    # With more strata than items some would get none, so the small ones are merged into one.
    kept = len(found) if len(found) <= size or plan.floor else size // 2
    numbers = {each: first_number + min(place, kept) for place, each in enumerate(found)}
    sizes = dict.fromkeys(numbers.values(), 0)
    for each, members in found.items():
        sizes[numbers[each]] += members
    names = (
        {numbers[NO_STRATUM]: "(none)" if plan.by else EVERYTHING} if NO_STRATUM in found else {}
    )
    names |= {first_number + kept: "(other)"} if kept < len(found) else {}
    table = catalog.members_numbered(numbers)
    return StrataSample(
        catalog.sample(table, allocate(sizes, size, plan.floor), salt), sizes, table, names
    )


def top_up_strata(
    catalog: Catalog,
    earlier: pa.Table,
    queued: pa.Table,
    counts: Mapping[int, int],
    more: int,
    salt: str,
) -> list[CatalogRow]:
    """Sample more from earlier strata, but only from those whose members are all in the catalog.

    Sampling from a part of a stratum would give its members different chances.
    """
    sql = """
        select key, stratum from earlier anti join queued using (key)
        where stratum not in (select stratum from earlier anti join catalog using (key))
    """
    rest = catalog.batches(sql, earlier=earlier, queued=queued).read_all()
    left = {each["values"]: each["counts"] for each in rest["stratum"].value_counts().to_pylist()}
    have = {stratum: counts.get(stratum, 0) for stratum in sorted(left)}
    wanted = extend(have, {stratum: count + left[stratum] for stratum, count in have.items()}, more)
    quotas = {stratum: wanted[stratum] - count for stratum, count in have.items()}
    return catalog.sample(rest, quotas, salt) if quotas else []


def stratum_name(redacted: Metadata, by: Sequence[str]) -> str:
    values = [field_text(redacted, name) or "(none)" for name in by]
    return " / ".join(" ".join(value.split())[:_LONGEST_NAME] for value in values)


def unused_name(name: str, taken: Collection[str]) -> str:
    """Number a name if it is taken, as when two values are redacted to one placeholder."""
    names = (name if number == 1 else f"{name} ({number})" for number in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


def shuffled(rows: Sequence[CatalogRow], salt: str) -> list[CatalogRow]:
    """Shuffle the rows, so that reviewers who stop early have read a fair part of each stratum."""
    return sorted(rows, key=lambda row: lot_of(f"order\0{salt}\0{row.lot}"))
