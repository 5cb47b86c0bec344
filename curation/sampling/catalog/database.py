"""One pass's rows in DuckDB: each conversation once, ready to be counted and drawn."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from curation.sampling.catalog.rows import FilePosition


class CatalogRow(NamedTuple):
    """One conversation of a catalog.

    `key` is the same wherever the conversation turns up, and `lot` decides its chances. `repeat`
    counts the identical records before it in its file. Of those that share an id, one `keeps_id`.
    """

    part: int
    line: int
    position: int
    key: int
    lot: int
    stratum: int
    repeat: int
    keeps_id: bool
    content_hash: int
    signals: int


# Says for each place, in order, whether the id there is personal data.
ArePersonal = Callable[[list[FilePosition]], Iterable[bool]]

_ROW = ", ".join(CatalogRow._fields)
# MD5 here only shuffles. DuckDB's own hash() may change from one version to the next.
_RANK = "('0x' || md5($salt || ':' || lot)[:16])::ubigint"

_NUMBER_REPEATS = """
    create table repeats as
    select part, position, repeat from (
        select part, position,
            row_number() over (partition by file, occurrence order by part, position) - 1 as repeat
        from scanned
        where occurrence in (select occurrence from scanned group by all having count(*) > 1)
    ) where repeat > 0;
    create view numbered as
    select scanned.*, coalesce(repeat, 0)::ubigint as repeat,
        xor(id_hash, content_hash) as id_key,
        xor(occurrence, coalesce(repeat, 0)::ubigint) as own_key
    from scanned left join repeats using (part, position)
"""
# One id with the same messages twice is one conversation, unless that id names a person.
_DOUBTFUL = """
    select id_key, part, file, line, position from numbered
    where id_key in (select id_key from numbered group by all having min(own_key) < max(own_key))
    qualify row_number() over (partition by id_key order by part, position) = 1
    order by part, position
"""
# Those that share an id would share a lot and be drawn together, so they go by their keys.
_KEEP_EACH_ONCE = """
    create view keyed as
    select *, if(id_key is null or id_key in (from personal), own_key, id_key) as key from numbered;
    create table copies as
    select part, position from keyed
    where key in (select key from keyed group by all having count(*) > 1)
    qualify row_number() over (partition by key order by file, part, position) > 1;
    create view once as from keyed anti join copies using (part, position);
    create table sharers as
    select key,
        row_number() over (partition by id_hash order by seconds, file, part, position) = 1 as leads
    from once where id_hash in (select id_hash from once group by all having count(*) > 1);
    create view catalog as
    select once.* replace (if(lot is null or leads is not null, key, lot) as lot),
        coalesce(leads, true) as keeps_id
    from once left join sharers using (key);
    create table left_out (key ubigint);
    create view members as from catalog anti join left_out using (key) where admitted
"""


def connect() -> duckdb.DuckDBPyConnection:
    """DuckDB in memory alone: it spills nothing, opens no file and downloads no extension."""
    database = duckdb.connect(
        config={
            "temp_directory": "",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
    )
    # Only now, since with this off the temporary directory can no longer be unset.
    return database.execute("set enable_external_access = false; set enable_progress_bar = false")


class Catalog:
    """Its `members` are those that pass the filters and have not been left out."""

    def __init__(
        self, scanned: pa.Table, are_personal: ArePersonal, rejected: pa.Table | None = None
    ) -> None:
        self.records: int = scanned.num_rows
        self._database = connect()
        self._database.register("scanned", scanned)
        self._database.register("rejected", scanned[:0] if rejected is None else rejected)
        self._database.execute(_NUMBER_REPEATS)
        doubtful = self.query(_DOUBTFUL)
        answers = are_personal([FilePosition(*row[1:]) for row in doubtful]) if doubtful else ()
        personal = [row[0] for row, answer in zip(doubtful, answers, strict=True) if answer]
        self._database.register("personal", key_table(personal))
        self._database.execute(_KEEP_EACH_ONCE)

    def close(self) -> None:
        self._database.close()

    def query(self, sql: str, **parameters: object) -> list[tuple[Any, ...]]:
        return self._database.execute(sql, parameters).fetchall()

    def batches(self, sql: str, **tables: object) -> pa.RecordBatchReader:
        """A long result, which must be read to its end before the next query."""
        for name, table in tables.items():
            self._database.register(name, table)
        return self._database.sql(sql).to_arrow_reader(100_000)

    def count(self) -> int:
        return int(self.query("select count(*) from members")[0][0])

    def count_among(self, keys: pa.Table) -> int:
        self._database.register("sought", keys)
        return int(self.query("select count(*) from members semi join sought using (key)")[0][0])

    def fields_lacking(self, named_fields: Sequence[str]) -> list[str]:
        """Those of the survey's fields that no conversation has, member or not."""
        shown = self.query("select coalesce(bit_or(shows_fields), 0) from scanned")[0][0]
        return [name for place, name in enumerate(named_fields) if not shown >> place & 1]

    def leave_out(self, keys: pa.Table) -> None:
        self._database.register("unwanted", keys)
        self._database.execute("insert into left_out select key from unwanted")

    def strata(self) -> dict[int, int]:
        """Each stratum's size, largest first, in an order that no file order or key changes."""
        return dict(
            self.query("select stratum, count(*) from members group by 1 order by 2 desc, 1")
        )

    def rows(self) -> Iterator[CatalogRow]:
        """All members, in the order they were read."""
        table = self.batches(f"select {_ROW} from members order by part, position").read_all()
        for batch in table.to_batches(10_000):
            yield from map(CatalogRow, *(column.to_pylist() for column in batch.columns))

    def first_rows(self, count: int) -> list[CatalogRow]:
        """Whether they are members or not."""
        sql = f"select {_ROW} from catalog order by part, position limit $count"
        return [CatalogRow(*row) for row in self.query(sql, count=count)]

    def random_rows(self, count: int, salt: str) -> list[CatalogRow]:
        sql = f"select {_ROW} from members order by {_RANK}, key limit $count"
        return [CatalogRow(*row) for row in self.query(sql, salt=salt, count=count)]

    def worst_signals(self, count: int, salt: str, weights: Mapping[int, int]) -> list[CatalogRow]:
        """Members by the weight of their signals' bits.

        Each further one with the same signals counts for less, so one outage cannot fill a queue.
        """
        weight = " + ".join(f"if(signals & {bit:d} > 0, {n:d}, 0)" for bit, n in weights.items())
        place = "row_number() over (partition by signals order by chance, key)"
        sql = f"""
            select {_ROW} from (select *, {_RANK} as chance from members)
            order by ({weight}) / sqrt({place}) desc, chance, key limit $count
        """
        return [CatalogRow(*row) for row in self.query(sql, salt=salt, count=count)]

    def draw(self, strata: pa.Table, counts: Mapping[int, int], salt: str) -> list[CatalogRow]:
        """A simple random sample from each stratum, of all that `strata` gives one by its key."""
        self._database.register("strata", strata)
        quotas = pa.table({"stratum": list(counts), "quota": list(counts.values())})
        self._database.register("quotas", quotas)
        drawn = f"""
            select key, strata.stratum from catalog join strata using (key)
            join quotas on quotas.stratum = strata.stratum
            qualify row_number() over (partition by strata.stratum order by {_RANK}, key) <= quota
        """
        columns = _ROW.replace("stratum", "drawn.stratum")
        sql = f"select {columns} from catalog join ({drawn}) as drawn using (key)"
        return [CatalogRow(*row) for row in self.query(sql, salt=salt)]

    def members_numbered(self, numbers: Mapping[int, int]) -> pa.Table:
        """Each member's key, with the number that its stratum is given here."""
        renumbered = key_table(numbers).append_column("number", [list(numbers.values())])
        sql = """
            select members.key, number::int as stratum
            from members join renumbered on members.stratum = renumbered.key order by members.key
        """
        return self.batches(sql, renumbered=renumbered).read_all()


def key_table(keys: Iterable[int]) -> pa.Table:
    return pa.table({"key": pa.array(list(keys), pa.uint64())})
