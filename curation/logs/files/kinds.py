"""Tells a file's kind from its content, since suffixes are often wrong or missing."""

import io
import re
from typing import Literal

from curation.errors import BadInput
from curation.logs.files.json_values import parse_json
from curation.logs.files.limits import MEGABYTE
from curation.logs.files.locations import InputFile
from curation.logs.files.records import Unreadable

FileKind = Literal["jsonl", "json", "csv", "xlsx", "parquet", "zip", "text"]

_REFUSED = {
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Excel file. Save it as plain .xlsx",
    b"%PDF-": "is a PDF file. Export the data as JSONL, CSV or XLSX",
    b"\x28\xb5\x2f\xfd": "is packed with Zstandard. Unpack it, or pack it with gzip",
    b"\xfd7zXZ": "is packed with xz. Unpack it, or pack it with gzip",
    b"BZh91AY": "is packed with bzip2. Unpack it, or pack it with gzip",
    b"SQLite format 3": "is a database. Export its rows as JSONL or CSV",
}
_NO_MEMBER = re.compile("(?!)")
_OPENS_A_LIST = re.compile(r'\[\s*([{\["\]]|$)')


def kind_of(file: InputFile, encoding: str | None = None) -> FileKind:
    file.check_packing()
    with file.open() as stream:
        magic = stream.read(16)
    for start, advice in _REFUSED.items():
        if magic.startswith(start):
            raise BadInput(f"{file.name} {advice}.")
    if magic.startswith(b"PAR1"):
        return "parquet"
    if magic.startswith(b"PK\x03\x04"):
        with file.open_archive(_NO_MEMBER) as archive:
            return "xlsx" if "xl/workbook.xml" in archive.namelist() else "zip"
    with file.open_text(encoding, errors="replace") as text:
        return _kind_of_text(text.read(MEGABYTE).lstrip(" \t\r\n"), file.suffix)


def _kind_of_text(head: str, suffix: str) -> FileKind:
    lines = [line.rstrip() for line in io.StringIO(head, newline=None) if line.strip()][:20]
    named_jsonl = suffix in (".jsonl", ".ndjson")
    if suffix in (".csv", ".tsv") and not (lines and _is_whole(lines[0])):
        return "csv"
    if _OPENS_A_LIST.match(head):
        return "jsonl" if len(lines) > 1 and _is_whole(lines[0]) else "json"
    if any(map(_is_whole, lines)) and lines[0] != "{":
        return "jsonl"
    if head.startswith("{"):
        is_indented = lines[0] == "{" or not all(line.startswith("{") for line in lines[:2])
        return "jsonl" if named_jsonl and not is_indented else "json"
    return "jsonl" if named_jsonl or suffix == ".json" else "csv"


def _is_whole(line: str) -> bool:
    try:
        return line.startswith(("{", "[")) and parse_json(line.encode()) is not None
    except Unreadable:
        return False
