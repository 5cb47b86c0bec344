"""The workspace's `catalog` folder: Parquet files of keyed hashes, times, signals and numbers.

A `traffic` file holds the requests that one command was the first to see. A `population` file holds
what one sample was taken from, so that a top-up can tell what is new. An `imported` file holds what
one import stored or found stored, to tell it from what queues picked.
"""

import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from curation.disk import appearing_whole, remove_drafts, sweep_drafts
from curation.errors import Unavailable
from curation.sampling.catalog.database import Catalog, key_table
from curation.sampling.catalog.identity import short
from curation.sampling.catalog.signals import BIT

TRAFFIC = pa.schema(
    {
        "key": pa.uint64(),
        "id_hash": pa.uint64(),
        "content_hash": pa.uint64(),
        "subject_hash": pa.uint64(),
        "thread_hash": pa.uint64(),
        "seconds": pa.float64(),
        "signals": pa.int32(),
        "latency_ms": pa.float64(),
        "tokens": pa.float64(),
        "cost_usd": pa.float64(),
        "duration": pa.float64(),
        "model": pa.string(),
        "source": pa.string(),
    }
)
MAX_MODELS = 100

_NOTED = f"{', '.join(TRAFFIC.names[1:-2])}, model::text as model"
# Beside the conversations, traffic counts each failed attempt that has the key of another record,
# and each rejected record.
_NEW = f"""
    from (
        select key, {_NOTED} from catalog
        union all
        select distinct ~occurrence, {_NOTED} from keyed as attempt
        where signals & {BIT["error"]} > 0 and exists (
            from (
                select key, seconds, signals from seen union all
                select key, seconds, signals from catalog anti join seen using (key)
            ) as noted
            where noted.key = attempt.key and noted.signals is not null and (
                noted.signals & {BIT["error"]} = 0 or noted.seconds is distinct from attempt.seconds
            )
        )
        union all
        select distinct
            xor(occurrence, row_number() over (partition by file, occurrence)::ubigint), {_NOTED}
        from rejected
    ) anti join seen using (key)
"""
HASHES = ("key", "id_hash", "content_hash", "subject_hash", "thread_hash")


class CatalogFiles:
    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / "catalog"
        self._written: list[Path] = []

    @contextmanager
    def undone_on_failure(self) -> Iterator[None]:
        """Delete the files that were written in this block if it raises."""
        try:
            yield
        except BaseException:
            for file in self._written:
                file.unlink(missing_ok=True)
            with suppress(OSError):
                self._folder.rmdir()
            raise

    def traffic(self, *columns: str) -> pa.Table:
        """Read all traffic. Two commands that ran at once may both have noted a conversation."""
        names = list(columns or TRAFFIC.names)
        tables = [_read_traffic(file, names) for file in self._files("traffic")]
        return pa.concat_tables([TRAFFIC.empty_table().select(names), *tables])

    def traffic_stamp(self) -> list[tuple[object, ...]]:
        """Return what changes whenever a traffic file is added, rewritten or deleted."""
        found = ((file.name, file.stat()) for file in self._files("traffic"))
        return [(name, x.st_ino, x.st_size, x.st_mtime_ns, x.st_ctime_ns) for name, x in found]

    def seen(self, and_keys: Iterable[int] = ()) -> pa.Table:
        """Read the columns that tell a new record from one that is already noted."""
        tables = [self.traffic("key", "seconds", "signals"), key_table(and_keys)]
        return pa.concat_tables(tables, promote_options="default")

    def add_traffic(self, rows: pa.RecordBatchReader) -> None:
        self._write(self._new_file("traffic"), TRAFFIC, rows)

    def population(self, name: str) -> pa.Table:
        if not (self._folder / name).is_file():
            raise Unavailable(
                f"catalog/{name} is missing, so nothing says what this queue was sampled from. "
                "Put the file back, or make a new queue."
            )
        return _read(self._folder / name)

    def add_population(self, members: pa.Table) -> str:
        file = self._new_file("population")
        self._write(file, members.schema, members.to_batches())
        return file.name

    def imported(self) -> set[int]:
        return {key for file in self._files("imported") for key in _read(file)["key"].to_pylist()}

    def add_imported(self, keys: Iterable[int]) -> None:
        sweep_drafts(self._folder)  # A killed import leaves one, and its rerun may write nothing.
        if new := key_table(sorted(set(keys) - self.imported())):
            self._write(self._new_file("imported"), new.schema, new.to_batches())

    def keep_populations(self, names: Collection[str]) -> None:
        """Delete the population files not named here, which killed commands left behind."""
        for file in self._files("population"):
            if file.name not in names:
                file.unlink(missing_ok=True)

    def forget(self, hashes: Collection[str], before: datetime | None = None) -> int:
        """Remove the conversations that have one of these hashes or are older, and count them."""
        blocked, seconds = blocked_rows(hashes), pc.field("seconds")
        old = seconds.is_valid() & (seconds < before.timestamp()) if before else pc.scalar(False)
        rows = self.traffic("seconds", *HASHES)
        erased, gone = (rows.filter(each)["key"] for each in (blocked & ~old, blocked | old))
        # Rows that are only old stay in populations, or a top-up would take them for new.
        for file in (*self._files("population"), *self._files("imported")):
            self._remove_rows(file, pc.field("key").isin(erased.combine_chunks()))
        remove_drafts(self._folder)
        unwanted = pc.field("key").isin(gone.combine_chunks())
        return sum(self._remove_rows(file, unwanted) for file in self._files("traffic"))

    def rewrite_models(self, rewrite: Callable[[str], str]) -> None:
        """Rewrite the names of models, which are the only text that the catalog keeps from logs."""
        for file in self._files("traffic"):
            names = pc.unique(_read(file, ["model"])["model"]).drop_null()
            if (new := [*map(rewrite, names.to_pylist())]) != names.to_pylist():
                table = _read(file)
                models = pa.array(new).take(pc.index_in(table["model"], names))
                table = table.set_column(table.column_names.index("model"), "model", models)
                self._write(file, table.schema, table.to_batches())

    def _files(self, kind: str) -> list[Path]:
        return sorted(self._folder.glob(f"{kind}-*.parquet"))

    def _new_file(self, kind: str) -> Path:
        self._written.append(self._folder / f"{kind}-{secrets.token_hex(8)}.parquet")
        return self._written[-1]

    def _remove_rows(self, file: Path, unwanted: pc.Expression) -> int:
        table = _read(file)
        kept = table.filter(~unwanted)
        if removed := int(table.num_rows - kept.num_rows):
            self._write(file, kept.schema, kept.to_batches())
        return removed

    def _write(self, file: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        """Write a file so that a reader finds all of it or none."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        repeating = ["signals", "model", "source", "stratum"]
        with (
            appearing_whole(file) as draft,
            pq.ParquetWriter(draft, schema, use_dictionary=repeating) as writer,
        ):
            for batch in batches:
                writer.write_batch(batch.cast(schema))


def unseen_models(catalog: Catalog, seen: pa.Table) -> list[str | None]:
    """List the most common models of the new conversations, unredacted. Empty if none is new."""
    sql = f"select model::text {_NEW} group by 1 order by count(*) desc, 1 limit {MAX_MODELS}"
    return list(catalog.batches(sql, seen=seen).read_all().column(0).to_pylist())


def unseen_traffic(
    catalog: Catalog, seen: pa.Table, redacted_models: Mapping[str, str], source: str
) -> pa.RecordBatchReader:
    """Return the new rows as they may be stored, with each model under its redacted name."""
    text = pa.string()
    models = pa.table(
        {
            "raw": pa.array(redacted_models, text),
            "redacted": pa.array(redacted_models.values(), text),
        }
    )
    plain = ", ".join(TRAFFIC.names[:-2])
    sql = f"""
        select {plain}, if(model is null, null, coalesce(redacted, '(other)')) as model, source
        {_NEW} left join models on model::text = raw cross join sources
    """
    return catalog.batches(sql, seen=seen, models=models, sources=pa.table({"source": [source]}))


def blocked_rows(hashes: Iterable[str]) -> pc.Expression:
    """Match the rows that these hashes block. In a thread, that is the turns with no end user."""
    blocked = pa.array(map(short, hashes), pa.uint64())
    rows = pc.field("thread_hash").isin(blocked) & pc.field("subject_hash").is_null()
    for name in ("key", "id_hash", "content_hash", "subject_hash"):
        rows |= pc.field(name).isin(blocked)
    return rows


def _read_traffic(file: Path, columns: list[str]) -> pa.Table:
    """Read a traffic file. One from revision 0003 or earlier has no threads or durations."""
    table = _read(file, columns)
    for name in {"thread_hash", "duration"}.intersection(columns) - set(table.column_names):
        table = table.append_column(name, pa.nulls(table.num_rows, TRAFFIC.field(name).type))
    return table.select(columns)


def _read(file: Path, columns: list[str] | None = None) -> pa.Table:
    try:
        with pq.ParquetFile(file) as parquet:
            return parquet.read(columns)
    except pa.ArrowInvalid:
        raise Unavailable(f"catalog/{file.name} is damaged. Restore it, or delete it.") from None
