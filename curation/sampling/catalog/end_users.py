"""The end users that a conversation's metadata names, under keys such as `customer_id`."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import Any

from curation.logs.files.field_names import plain_name

_PERSON = "user|customer|cust|member|patient|visitor|subscriber|caller|shopper|student|player|guest"
# These as often name a company, an application or a member of staff.
_PARTY = "account|client|contact|requester|sender|author|owner|buyer|person|profile|distinct"
_NAMING = "id|uid|uuid|guid|ref|key|no|number|name|login|email|emailaddress|phone"
_END_USER = re.compile(rf"(?:end|app|external)?(?:{_PERSON})(?:id|uid|uuid|ref|number)")
_ANY_PERSON = re.compile(
    rf".*(?:{_PERSON}|{_PARTY})s?(?:{_NAMING})?s?|.*(?:email|emailaddress|login|phone)|uid"
)
_CONTAINER = (
    "end|app|external|auth|crm|billing|shipping|current|metadata|meta|context|extra|properties"
    "|attributes|traits|request|session|custom|data|info"
)
# Any other person's key, such as `agent_email` or `recipient.email`, may name somebody else.
_OWN = re.compile(
    rf"(?:{_CONTAINER})*(?:(?:{_PERSON}|account|client|contact|requester|buyer|profile|distinct)s?)*"
    rf"(?:{_CONTAINER})*(?:{_NAMING})?(?:number)?s?"
)
_is_own = lru_cache(maxsize=1024)(_OWN.fullmatch)
_may_name_a_person = lru_cache(maxsize=1024)(_ANY_PERSON.fullmatch)
_MAX_LETTERS_VARIED = 12


def end_user_in(metadata: Mapping[str, Any]) -> str | None:
    """Find the end user in the metadata, for a record whose format names none."""
    for key in _end_user_keys(tuple(metadata)):
        if type(value := metadata[key]) in (str, int) and (named := str(value).strip()):
            return named
    return None


def people_in(metadata: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield each value under a key that may name a person, with that key's path."""
    if isinstance(metadata, dict):
        for key, value in metadata.items():
            yield from people_in(value, path + plain_name(key))
    elif isinstance(metadata, list):
        for value in metadata:
            yield from people_in(value, path)
    elif type(metadata) in (str, int) and _may_name_a_person(path):
        yield str(metadata).strip(), path


def own_names(metadata: Mapping[str, Any], *, has_end_user: bool) -> Iterator[str]:
    """Yield the values that identify the conversation's own end user.

    A bare number counts only under an end user's key, because account 17 is seldom user 17.
    """
    for value, path in people_in(metadata):
        is_telling = not value.isdigit() or (not has_end_user and _END_USER.fullmatch(path))
        if is_telling and _is_own(path):
            yield value


def letter_cases(name: str) -> set[str]:
    """Return every mix of upper and lower case for a short name, or the usual ones for a long."""
    usual = {name, name.casefold(), name.lower(), name.upper(), name.title(), name.capitalize()}
    choices = [{letter.lower(), letter.upper()} for letter in name]
    if sum(len(each) > 1 for each in choices) > _MAX_LETTERS_VARIED:
        return usual
    return usual | {"".join(letters) for letters in product(*choices)}


@lru_cache(maxsize=1024)
def _end_user_keys(keys: tuple[str, ...]) -> list[str]:
    return sorted((key for key in keys if _END_USER.fullmatch(plain_name(key))), key=plain_name)
