"""What each tool's module provides."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from curation.checks.base import Check
from curation.golden.exporters.portable import PortableCase
from curation.golden.releases.loader import Release

Json = dict[str, Any]

# The name of the assertion that stands in for the checks that a tool cannot make. It always fails.
NOT_EXPRESSED = "not_expressed"


class Converted(NamedTuple):
    """A case as the tool reads it. `unchecked` means that none of its checks is expressed.

    `cannot_pass` means that it has a stand-in. In a tool that holds assertions, every case has one
    that is unchecked or has a check left out.
    """

    record: Json
    left_out: Sequence[Check] = ()
    unchecked: bool = False
    cannot_pass: bool = False


class Format(NamedTuple):
    convert: Callable[[PortableCase], Converted]
    write: Callable[[Release, list[Json]], str]


class Tool(NamedTuple):
    """`formats` is by suffix, the usual one first.

    `if_unchecked` is for a tool that holds no assertions, and ends "Such a case ...".
    """

    title: str
    formats: Mapping[str, Format]
    if_unchecked: str = ""


def expressed(
    checks: Iterable[Check], assertions_for: Callable[[Check], list[Json]]
) -> tuple[list[Json], list[Check]]:
    """The tool's assertions, and the checks that it has none for."""
    pairs = [(check, assertions_for(check)) for check in checks]
    assertions = [each for _, made in pairs for each in made]
    return assertions, [check for check, made in pairs if not made]


def why_it_cannot_pass(left_out: Sequence[Check]) -> str:
    if not left_out:
        return "Cannot tell: this case has no check."
    described = "; ".join(check.describe() for check in left_out)
    return f"Cannot tell: this file does not check “{described}”."
