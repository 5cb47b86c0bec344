"""Tells the workspace's own files from the raw logs and secrets that people keep beside them."""

import os
import re
from pathlib import Path

BACKUPS_FOLDER = "backups"

# Backups hold only these files, and restores write no others. Never remove a pattern.
_NAME = r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*"
_OWN = re.compile(
    r"goldsift\.toml"
    rf"|(rubrics|judges)/{_NAME}\.(?i:toml)"
    rf"|releases/{_NAME}/v[0-9]+/(cases\.jsonl|manifest\.json)"
    r"|catalog/(traffic|population|imported)-[0-9a-f]+\.parquet"
)
_PLACES = ("*.toml", "rubrics/*", "judges/*", "releases/*/*/*", "catalog/*")

Stamp = tuple[int, int, int]


def is_own(path: str) -> bool:
    return _OWN.fullmatch(path) is not None


def own_files(folder: Path) -> list[str]:
    """List the workspace's files, as paths from the folder with forward slashes."""
    found = (file for place in _PLACES for file in folder.glob(place) if file.is_file())
    return sorted(filter(is_own, (file.relative_to(folder).as_posix() for file in found)))


def stamp_of(status: os.stat_result) -> Stamp:
    """Return a value that changes when the file is edited or replaced."""
    return status.st_ino, status.st_size, status.st_mtime_ns


def automatic_backups(folder: Path) -> list[Path]:
    return sorted((folder / BACKUPS_FOLDER).glob(upgrade_backup_name("[0-9]" * 4)))


def upgrade_backup_name(revision: str) -> str:
    return f"before-upgrade-from-{revision}.zip"
