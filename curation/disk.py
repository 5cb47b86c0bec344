"""Writes files and folders so that they appear whole and synced, or not at all."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from curation.errors import Unavailable

if sys.platform != "win32":
    import fcntl

_PREFIX, _SUFFIX = ".goldsift-", ".partial"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_whole(file: Path, content: bytes, *, sweep: bool = True) -> None:
    """Write a file atomically. An existing file keeps its permissions, and a link stays a link."""
    if file.exists() and not file.is_file():
        file.write_bytes(content)  # A pipe or a device cannot be replaced.
        return
    with appearing_whole(file, sweep=sweep) as draft:
        draft.write_bytes(content)
        with suppress(FileNotFoundError):
            shutil.copymode(file, draft)


@contextmanager
def written_unless_failed(file: Path, content: bytes) -> Iterator[None]:
    """Write a file, and undo that if the block fails, as a database commit in it may."""
    file = Path(os.path.realpath(file))
    with ExitStack() as stack:
        with _explained(file):
            _make_folder(file.parent)
            # Copied now, since there may be no room for it later.
            earlier = stack.enter_context(_drafts_folder(file.parent)) / file.name
            if file.exists():
                shutil.copy2(file, earlier)
                _sync(earlier)
        write_whole(file, content)
        try:
            yield
        except BaseException:
            if earlier.exists():
                earlier.replace(file)
            else:
                file.unlink()
            raise


@contextmanager
def appearing_whole(target: Path, *, sweep: bool = True) -> Iterator[Path]:
    """Yield a path at which to make a file or folder, and move it to `target` on success.

    It first calls `sweep_drafts`. To fill a large folder, call that once and pass `sweep=False`.
    """
    target = Path(os.path.realpath(target))
    with _explained(target):
        _make_folder(target.parent)
        if sweep:
            sweep_drafts(target.parent)
        with _drafts_folder(target.parent) as folder:
            draft = folder / target.name
            yield draft
            for each in (*(draft.iterdir() if draft.is_dir() else ()), draft):
                _sync(each)
            draft.replace(target)
        _sync(target.parent)


def sweep_drafts(folder: Path) -> None:
    """Remove the drafts of killed writers. Running writers hold a lock on theirs."""
    for drafts in folder.glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError), _locked(drafts, wait=False) as is_ours:
            if is_ours:
                shutil.rmtree(drafts)


def remove_drafts(folder: Path) -> None:
    """Remove all drafts, even those being written, since they may hold erased text."""
    for draft in folder.glob(f"*{_SUFFIX}"):
        with suppress(FileNotFoundError):
            if draft.is_dir():
                shutil.rmtree(draft)
            else:
                draft.unlink()


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Make room on that disk" if error.errno in _NO_ROOM else "Fix that"
        cause = os.strerror(error.errno) if error.errno else error
        raise Unavailable(
            f"{target} cannot be written: {cause}. {advice}, and try again."
        ) from None


@contextmanager
def _drafts_folder(parent: Path) -> Iterator[Path]:
    with ExitStack() as stack:
        folder = None
        # A sweep can take the folder in the moment before it is locked.
        while folder is None or not folder.exists():
            folder = Path(tempfile.mkdtemp(_SUFFIX, _PREFIX, parent))
            with suppress(FileNotFoundError):
                stack.enter_context(_locked(folder, wait=True))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


@contextmanager
def _locked(folder: Path, *, wait: bool) -> Iterator[bool]:
    """Lock a folder. Yield False if another process has the lock, or the system has no locks."""
    if sys.platform == "win32":
        yield False
        return
    with _opened(folder) as descriptor:
        is_held = False
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            is_held = True
        yield is_held


def _make_folder(folder: Path) -> None:
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for each in missing:
        _sync(each.parent)


def _sync(path: Path) -> None:
    if sys.platform == "win32" and path.is_dir():
        return  # Windows cannot open a folder.
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
