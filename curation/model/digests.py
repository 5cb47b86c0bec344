"""Digests that identify content. Callers list their fields, so a new field changes no digest."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache


def digest_of(value: object) -> str:
    """SHA-256 of a JSON value, whatever the order of its keys."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(canonical.encode("ascii")).hexdigest()


def keyed_digest(key: bytes, purpose: str, value: str | bytes) -> str:
    """A digest of unredacted text that nobody can guess at without the workspace's key.

    `purpose` (at most 16 bytes) keeps equal values apart, such as an id and an end user.
    """
    data = value.encode("utf-8", "surrogatepass") if isinstance(value, str) else value
    hasher = _keyed_hasher(key, purpose).copy()
    hasher.update(data)
    return hasher.hexdigest()


def growing_digests(key: bytes, purpose: str, pieces: Iterable[str]) -> Iterator[str]:
    """The keyed digest of the first piece, then of the first two together, and so on."""
    hasher = _keyed_hasher(key, purpose).copy()
    for piece in pieces:
        hasher.update(piece.encode("utf-8", "surrogatepass"))
        yield hasher.hexdigest()


@lru_cache(maxsize=64)
def _keyed_hasher(key: bytes, purpose: str) -> hashlib.blake2b:
    """Return a hasher that has taken in the key. Copying it costs half as much as a new one."""
    return hashlib.blake2b(key=key, person=purpose.encode(), digest_size=16)
