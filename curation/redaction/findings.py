"""What a recogniser reports, and how overlapping reports become one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

# Where two findings cover the same text, the kind that stands first here names it.
KINDS = (
    "EMAIL",
    "SECRET",
    "DOB",
    "CARD",
    "ACCOUNT",
    "IP",
    "GPS",
    "USERNAME",
    "ID",
    "PHONE",
    "ADDRESS",
    "PERSON",
)
# The kind of a word that the settings always remove, or that a reviewer marked.
REMOVED = "REMOVED"


class Finding(NamedTuple):
    """Personal data at `text[start:end]`. It holds no text, so it is safe to log."""

    kind: str
    start: int
    end: int


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Findings in order, each overlapping group joined under the kind of its longest member."""
    result: list[Finding] = []
    leader = Finding("", 0, 0)
    for finding in sorted(findings, key=lambda found: (found.start, _weight(found), found.kind)):
        if result and finding.start < result[-1].end:
            leader = min(leader, finding, key=_weight)
            result[-1] = Finding(leader.kind, result[-1].start, max(result[-1].end, finding.end))
        else:
            leader = finding
            result.append(finding)
    return result


def _weight(finding: Finding) -> tuple[int, int]:
    rank = KINDS.index(finding.kind) if finding.kind in KINDS else -1
    return finding.start - finding.end, rank


class Coverage:
    """A map of the characters of a text that some findings cover, for quick look-ups."""

    def __init__(self, length: int, findings: Iterable[Finding]) -> None:
        self._covered = bytearray(length)
        for _, start, end in findings:
            self._covered[start:end] = b"\1" * (end - start)

    def touches(self, start: int, end: int) -> bool:
        return self._covered.find(1, start, end) >= 0

    def covers(self, start: int, end: int) -> bool:
        return self._covered.find(0, start, end) < 0

    def outside(self, finding: Finding, text: str) -> Iterator[Finding]:
        """The parts of a finding that are not covered and still hold a letter or digit."""
        if not self.touches(finding.start, finding.end):
            yield finding
            return
        start = finding.start
        while (start := self._covered.find(0, start, finding.end)) >= 0:
            end = self._covered.find(1, start, finding.end)
            end = finding.end if end < 0 else end
            inner = [place for place in range(start, end) if text[place].isalnum()]
            if inner:
                yield Finding(finding.kind, inner[0], inner[-1] + 1)
            start = end
