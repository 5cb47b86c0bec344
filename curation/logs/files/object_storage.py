"""Logs in S3, streamed through fsspec. Keys and endpoint come from AWS's usual settings."""

import glob
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from curation.errors import BadInput, Unavailable

_SCHEME = "s3://"
_READ_AHEAD = 4 * 1024 * 1024


class StoredObject(NamedTuple):
    url: str
    size: int
    version: str


def is_url(location: str) -> bool:
    return location.startswith(_SCHEME)


def objects_at(url: str) -> list[StoredObject]:
    """List the objects that a key, a folder, a prefix or a glob stands for."""
    with _storage(url) as storage:
        if glob.has_magic(url):
            found = storage.glob(url, detail=True)
        else:
            folder, _, prefix = url.rpartition("/")
            found = storage.find(url, detail=True)
            if not found and prefix and is_url(folder):
                found = storage.find(folder, prefix=prefix, detail=True)
    files = ((path, info) for path, info in found.items() if info["type"] == "file")
    return sorted(StoredObject(_SCHEME + path, info["size"], info["ETag"]) for path, info in files)


def object_at(url: str) -> StoredObject:
    with _storage(url) as storage:
        info = storage.info(url)
    if info["type"] != "file":
        raise BadInput(f"{url} is a folder. Name one file in it.")
    return StoredObject(url, info["size"], info["ETag"])


@contextmanager
def opened(stored: StoredObject) -> Iterator[Any]:
    if stored.size <= _READ_AHEAD:
        yield io.BytesIO(_downloaded(stored))
        return
    with (
        _storage(stored.url) as storage,
        storage.open(stored.url, block_size=_READ_AHEAD) as stream,
    ):
        yield stream


@lru_cache(maxsize=4)
def _downloaded(stored: StoredObject) -> bytes:
    """Download a small object only once, although detecting its format opens it several times."""
    with _storage(stored.url) as storage:
        return bytes(storage.cat_file(stored.url))


@contextmanager
def _storage(url: str) -> Iterator[Any]:
    try:
        import fsspec

        storage = fsspec.filesystem("s3", use_listings_cache=False)
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise Unavailable(
            "Reading s3:// needs an extra.", hint="Run pip install 'goldsift[s3]'."
        ) from None
    try:
        yield storage
    except FileNotFoundError:
        raise BadInput(f"There is nothing at {url}. Check the bucket and the key.") from None
    except (OSError, BotoCoreError, ClientError) as error:
        raise Unavailable(
            f"{url} cannot be read: {error}. Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, "
            "for storage other than Amazon's, AWS_ENDPOINT_URL."
        ) from None
