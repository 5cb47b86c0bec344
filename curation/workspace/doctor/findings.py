"""What `doctor` found."""

from typing import Literal

from pydantic import computed_field

from curation.model.record import Record

Status = Literal["ok", "warning", "fault", "skipped"]


class Finding(Record):
    """A fault that needs fixing, or a warning. With only warnings, everything still works."""

    severity: Literal["warning", "fault"]
    problem: str
    mend: str


def fault(problem: str, mend: str) -> Finding:
    return Finding(severity="fault", problem=problem, mend=mend)


def warning(problem: str, mend: str) -> Finding:
    return Finding(severity="warning", problem=problem, mend=mend)


class Checked(Record):
    """The result of one check. It is skipped if it needs something that is at fault."""

    name: str
    status: Status
    findings: tuple[Finding, ...] = ()


class Diagnosis(Record):
    checks: tuple[Checked, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(check.status != "fault" for check in self.checks)
