"""Who acts, and how names compare."""

import unicodedata

from pydantic import field_validator

from curation.model.record import Record

LONGEST_NAME = 100


def name_key(name: str) -> str:
    """What two spellings of one name share: case and spacing do not tell names apart."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Actor(Record):
    """The person on whose behalf a use case runs."""

    name: str
    signed_in: bool = False
    simulated: bool = False

    @field_validator("name")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        name = " ".join(name.split())
        if not name or len(name) > LONGEST_NAME or not name.isprintable():
            raise ValueError(f"a name has 1 to {LONGEST_NAME} visible characters")
        return name
