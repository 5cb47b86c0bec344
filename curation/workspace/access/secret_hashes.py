"""Hashes passwords, and the secrets of sessions and tokens."""

import hashlib
import unicodedata
from contextlib import suppress

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from curation.errors import BadInput
from curation.model.accounts import LONGEST_PASSWORD, SHORTEST_PASSWORD

_hasher = PasswordHasher()


def hash_new_password(password: str) -> str:
    """Validate and hash a password. It is slow on purpose, so never call it inside a write."""
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise BadInput(f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters.")
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in password):
        raise BadInput("A password is one line of UTF-8 text, without control characters.")
    return _hasher.hash(_as_hashed(password))


def password_matches(password: str, stored_hash: str | None) -> bool:
    """Check a password. It is as slow without a hash, so timing does not reveal who exists."""
    if stored_hash is None:
        _hasher.hash(_as_hashed(password))
        return False
    with suppress(VerifyMismatchError):
        return _hasher.verify(stored_hash, _as_hashed(password))
    return False


def hash_secret(secret: str) -> str:
    # A secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode("utf-8", "surrogatepass")).hexdigest()


def _as_hashed(password: str) -> bytes:
    # Keyboards differ in whether an accent is a character of its own.
    return unicodedata.normalize("NFKC", password).encode("utf-8", "surrogatepass")
