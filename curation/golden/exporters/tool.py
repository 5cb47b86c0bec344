"""What each tool's module provides."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from curation.golden.exporters.portable import PortableCase
from curation.golden.loading import Release
from curation.model.checks import Check

Json = dict[str, Any]

FAILS_UNLESS_EXACT = "passes only on its exact reference, and fails if it has none"


class Converted(NamedTuple):
    """A case as the tool reads it. `unchecked` means that none of its checks is expressed."""

    record: Json
    left_out: Sequence[Check] = ()
    unchecked: bool = False


class Format(NamedTuple):
    convert: Callable[[PortableCase], Converted]
    write: Callable[[Release, list[Json]], str]


class Tool(NamedTuple):
    """`formats` is by suffix, the usual one first. `if_unchecked` ends "Such a case ..."."""

    title: str
    formats: Mapping[str, Format]
    if_unchecked: str = ""


def expressed(
    checks: Iterable[Check], assertion_for: Callable[[Check], Json | None]
) -> tuple[list[Json], list[Check]]:
    """The tool's assertions, and the checks that it has none for."""
    pairs = [(check, assertion_for(check)) for check in checks]
    return [made for _, made in pairs if made], [check for check, made in pairs if not made]
