"""The cache of graded attempts, under the user's `--cache-key`.

Raw outputs may not be written anywhere, and redacted ones would not check the same. So the cache
holds results, and a case whose checks change is run again.
"""

from pathlib import Path

from pydantic import TypeAdapter

from curation.disk import sweep_drafts, write_whole
from curation.gate.grading import GradedAttempt
from curation.gate.selection import PlannedCase
from curation.model.digests import digest_of

_FORMAT = 3
_GRADED = TypeAdapter(GradedAttempt)


class ResultCache:
    """Cached results. `version` holds what else they depend on: key, target and options."""

    def __init__(self, folder: Path, version: object) -> None:
        self._folder, self._version = folder, digest_of([_FORMAT, version])
        folder.mkdir(parents=True, exist_ok=True)
        sweep_drafts(folder)

    def find(self, planned: PlannedCase, attempt: int) -> GradedAttempt | None:
        try:
            graded = _GRADED.validate_json(self._file(planned, attempt).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        graded.cached = True
        return graded

    def keep(self, planned: PlannedCase, attempt: int, graded: GradedAttempt) -> None:
        """Store a result. Errors are not stored, so that the next run tries again."""
        if not graded.cause and not graded.advisory_cause:
            write_whole(self._file(planned, attempt), _GRADED.dump_json(graded), sweep=False)

    def _file(self, planned: PlannedCase, attempt: int) -> Path:
        checks = [check.as_json() for check in planned.checks]
        key = [self._version, planned.case.as_json(), checks, len(planned.trusted), attempt]
        key += [planned.grader, planned.standings] if planned.grader else []
        return self._folder / f"{digest_of(key)[:40]}.json"
