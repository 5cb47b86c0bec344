"""Makes `sa.Text` and `sa.Integer` mean on PostgreSQL what they mean on SQLite.

So tables, migrations and queries are written once. It is a dialect of our own, because a program
that imports Goldsift may use SQLAlchemy's for itself.
"""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler, PGTypeCompiler
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

DIALECT_URL = "postgresql+goldsift://"


class _AnyText(sa.String):
    """Text that may hold U+0000, which PostgreSQL refuses. The escape keeps the sort order."""

    render_bind_cast = True

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[Any], Any]:
        return _escape

    def result_processor(self, dialect: sa.Dialect, coltype: object) -> Callable[[Any], Any]:
        return _unescape


def _escape(text: object) -> object:
    return text.replace("\1", "\1\2").replace("\0", "\1\1") if isinstance(text, str) else text


def _unescape(text: object) -> object:
    if isinstance(text, str) and "\1" in text:
        return text.replace("\1\1", "\0").replace("\1\2", "\1")
    return text


class _Types(PGTypeCompiler):
    def visit_integer(self, type_: sa.Integer, **options: Any) -> str:
        return "BIGINT"


class _Tables(PGDDLCompiler):
    def get_column_specification(self, column: sa.Column[Any], **options: Any) -> str:
        written: str = super().get_column_specification(column, **options)  # type: ignore[no-untyped-call]
        if isinstance(column.type, sa.Text):
            # Sort by code point, as SQLite and Python do, whatever the server's locale is.
            return f'{written} COLLATE "C"'
        return written.replace(" SERIAL", " BIGSERIAL")


class LikeSqlite(PGDialect_psycopg):
    supports_statement_cache = True
    # A plain Integer is bound with no cast, so the driver picks a type that is wide enough.
    colspecs = dict(PGDialect_psycopg.colspecs) | {sa.String: _AnyText, sa.Integer: sa.Integer}
    type_compiler_cls = _Types
    ddl_compiler = _Tables


registry.register("postgresql.goldsift", __name__, LikeSqlite.__name__)
