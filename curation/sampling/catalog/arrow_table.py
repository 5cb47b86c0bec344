"""Packed rows as the Arrow table that DuckDB reads."""

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from curation.sampling.catalog.rows import COLUMNS, PackedRows

_ROW = np.dtype(list(COLUMNS.items()))
_MAY_BE_MISSING = ("id_hash", "subject_hash", "thread_hash", "lot")


def table_of(packed: PackedRows) -> pa.Table:
    rows = np.frombuffer(packed.data, _ROW)
    columns = {name: pa.array(rows[name], mask=_missing(name, rows[name])) for name in COLUMNS}
    models = pa.array(list(packed.models), pa.string())
    return pa.table(columns | {"model": pa.DictionaryArray.from_arrays(columns["model"], models)})


def _missing(name: str, values: npt.NDArray[np.generic]) -> npt.NDArray[np.bool_] | None:
    if COLUMNS[name] == "d":
        return np.asarray(np.isnan(values))
    if name == "model":
        return np.asarray(values == -1)
    return np.asarray(values == 0) if name in _MAY_BE_MISSING else None
