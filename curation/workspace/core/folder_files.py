"""Which files in the folder are the workspace's. People keep raw logs and secrets there too."""

import os
import re
from pathlib import Path

BACKUPS_FOLDER = "backups"

# Backups hold these and restores write no others, so a pattern may be added and never taken away.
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
    """Paths from the folder, with forward slashes."""
    found = (file for place in _PLACES for file in folder.glob(place) if file.is_file())
    return sorted(filter(is_own, (file.relative_to(folder).as_posix() for file in found)))


def stamp_of(status: os.stat_result) -> Stamp:
    """Differs once a file has been edited or replaced."""
    return status.st_ino, status.st_size, status.st_mtime_ns


def automatic_backups(folder: Path) -> list[Path]:
    return sorted((folder / BACKUPS_FOLDER).glob(upgrade_backup_name("[0-9]" * 4)))


def upgrade_backup_name(revision: str) -> str:
    return f"before-upgrade-from-{revision}.zip"
