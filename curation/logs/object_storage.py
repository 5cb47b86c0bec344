"""Logs in S3, streamed through fsspec. Keys and endpoint come from AWS's usual settings."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from curation.errors import BadInput, Unavailable

_SCHEME = "s3://"
_READ_AHEAD = 4 * 1024 * 1024


def is_url(location: str) -> bool:
    return location.startswith(_SCHEME)


def objects_at(url: str) -> list[tuple[str, int]]:
    """The URL and size of each object that a key, a folder, a prefix or a glob stands for."""
    with _storage(url) as storage:
        if glob.has_magic(url):
            found = storage.glob(url, detail=True)
        else:
            folder, _, prefix = url.rpartition("/")
            found = storage.find(url, detail=True)
            if not found and prefix and is_url(folder):
                found = storage.find(folder, prefix=prefix, detail=True)
    files = ((path, info) for path, info in found.items() if info["type"] == "file")
    return sorted((_SCHEME + path, info["size"]) for path, info in files)


def size_of(url: str) -> int:
    with _storage(url) as storage:
        info = storage.info(url)
    if info["type"] != "file":
        raise BadInput(f"{url} is a folder. Name one file in it.")
    return int(info["size"])


def version_of(url: str) -> str:
    with _storage(url) as storage:
        return str(storage.info(url)["ETag"])


@contextmanager
def opened(url: str) -> Iterator[Any]:
    with _storage(url) as storage, storage.open(url, "rb", block_size=_READ_AHEAD) as stream:
        yield stream


@contextmanager
def _storage(url: str) -> Iterator[Any]:
    try:
        import fsspec

        storage = fsspec.filesystem("s3", use_listings_cache=False)
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise Unavailable("Reading s3:// needs an extra: pip install 'goldsift[s3]'.") from None
    try:
        yield storage
    except FileNotFoundError:
        raise BadInput(f"There is nothing at {url}. Check the bucket and the key.") from None
    except (OSError, BotoCoreError, ClientError) as error:
        raise Unavailable(
            f"{url} cannot be read: {error}. Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, "
            "for storage other than Amazon's, AWS_ENDPOINT_URL."
        ) from None
