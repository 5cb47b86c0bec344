"""A gate run's report. It is a stored format: fields are added, and none changes.

Nothing in it is an application's unredacted text. Whatever comes from one case stands in that
case's `CaseResult` and nowhere else, so erasing a case only has to drop that record.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, Self

from pydantic import AwareDatetime, ConfigDict, Field

from curation.model.record import Record
from curation.model.statistic import Statistic

FORMAT_VERSION = 1

GateOutcome = Literal["pass", "regression", "cannot_tell"]
# "unscored" has no check that counts: its judges and criteria are advisory, or were left out.
CaseStatus = Literal["passed", "failed", "errored", "unscored", "quarantined", "erased"]
Change = Literal["newly_failing", "worse", "same", "better", "fixed", "new", "changed", "unknown"]
# "unsettled" fell so far that it may be broken, and has too few attempts to tell.
Fall = Literal["broken", "unsettled"]
Amount = Literal["tokens", "cost_usd", "latency_ms"]


class _Part(Record):
    """A part of a report. It ignores unknown fields, so older versions read newer baselines."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False)


class FailedCheck(_Part):
    check: str
    expected: str
    got: str
    path: str = Field(default="", description="The tools that an agent called, up to its mistake.")
    critical: bool = False
    advisory: bool = False


class Tally(_Part):
    """One case's attempts. `digest` stands for its input and the checks that counted."""

    digest: str = ""
    passes: int = Field(default=0, ge=0)
    fails: int = Field(default=0, ge=0)
    errors: int = Field(default=0, ge=0)

    @property
    def attempts(self) -> int:
        return self.passes + self.fails + self.errors

    @property
    def score(self) -> Fraction | None:
        scored = self.passes + self.fails
        return Fraction(self.passes, scored) if scored else None

    @property
    def pass_share(self) -> float:
        """The score of a tally that is known to have one."""
        return self.passes / (self.passes + self.fails)


class QuotedCall(_Part):
    name: str
    arguments: str


class Quote(_Part):
    """An output, redacted. For an attempt that errored, `text` is the application's message."""

    text: str
    tool_calls: tuple[QuotedCall, ...] = ()

    def __str__(self) -> str:
        calls = (f"{call.name}({call.arguments})" for call in self.tool_calls)
        return "\n".join(filter(None, [self.text, *calls]))

    def texts(self) -> list[str]:
        parts = (part for call in self.tool_calls for part in (call.name, call.arguments))
        return [self.text, *parts]

    def with_texts(self, texts: Iterable[str]) -> "Quote":
        """Return a copy with new texts. It consumes only as many as `texts()` returns."""
        rest = iter(texts)
        text = next(rest)
        calls = [QuotedCall(name=next(rest), arguments=next(rest)) for _ in self.tool_calls]
        return Quote(text=text, tool_calls=tuple(calls))


class CaseResult(Tally):
    """One case's result. `why` is the cause of an error, or the reason for a quarantine."""

    id: str
    status: CaseStatus
    why: str = ""
    change: Change | None = None
    fall: Fall | None = None
    retried: Tally | None = Field(default=None, description="Further attempts, after it fell.")
    partly_checked: bool = Field(default=False, description="A check that matters did not run.")
    failures: tuple[FailedCheck, ...] = ()
    quote: Quote | None = None
    without_judges: Tally | None = None
    advisory_criteria: int = Field(default=0, description="Its criteria that decide nothing.")
    conversation: str | None = Field(default=None, description="The one that it came from.")
    tokens: float | None = Field(default=None, description="The mean of its attempts.")
    cost_usd: float | None = None
    latencies_ms: tuple[float, ...] = ()

    @property
    def is_flaky(self) -> bool:
        return self.passes > 0 and self.fails > 0

    @property
    def is_critical(self) -> bool:
        return any(each.critical for each in self.failures)

    @property
    def is_uncompared_failure(self) -> bool:
        """Whether it failed, and the baseline has no result for the same input and checks."""
        return self.status == "failed" and self.change in ("new", "changed", "unknown")

    def texts(self) -> list[str]:
        """List every text in this result that comes from the case or from the application."""
        checks = (part for each in self.failures for part in (each.expected, each.got, each.path))
        return [self.why, *checks, *(self.quote.texts() if self.quote else ())]

    def with_texts(self, texts: Iterable[str]) -> Self:
        rest = iter(texts)
        why = next(rest)
        failures = tuple(
            each.model_copy(update={"expected": next(rest), "got": next(rest), "path": next(rest)})
            for each in self.failures
        )
        quote = self.quote and self.quote.with_texts(rest)
        return self.model_copy(update={"why": why, "failures": failures, "quote": quote})


class Rate(_Part):
    """A share of `cases`, or a mean score over them."""

    name: str = ""
    cases: int
    rate: Statistic
    advisory: bool = False


class Usage(_Part):
    """Totals of all attempts, and latency of those that answered. None means not reported."""

    tokens: float | None = None
    cost_usd: float | None = None
    latency_p50_ms: float | None = None
    latency_p95_ms: float | None = None


class JudgeUsed(_Part):
    name: str
    version: str
    trusted: bool
    models: tuple[str, ...] = ()


class Difference(_Part):
    """A difference between two runs' setups. `ours` is false if a provider can cause it."""

    what: str
    before: str
    after: str
    ours: bool


class Comparison(_Part):
    """A comparison with the baseline on unchanged cases scored in both. Shares are 0 to 1."""

    compared: int
    noisy: bool
    dropped: bool = False
    before: float | None = None
    after: float | None = None
    tolerance: float | None = None
    p_value: float | None = None
    # A run is known again by a digest of its summary, so these two are written only when set.
    level: float | None = Field(default=None, exclude_if=lambda level: level is None)
    drop_in_doubt: bool = Field(default=False, exclude_if=lambda doubt: not doubt)
    detectable_drop: float | None = None
    changes: dict[Change, int] = Field(default_factory=dict)
    growth: dict[Amount, float] = Field(default_factory=dict)
    differences: tuple[Difference, ...] = ()


class RunSummary(_Part):
    """A run's figures. The counts are of cases, and a case fails if any attempt failed."""

    outcome: GateOutcome
    passed: int
    failed: int
    errored: int
    quarantined: int
    unscored: int = 0
    erased: int = 0
    flaky: int = 0
    reasons: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    format: Literal["goldsift-run"] = "goldsift-run"
    format_version: int = FORMAT_VERSION
    set: str
    version: int
    release_digest: str
    queue: str | None = Field(default=None, description="The queue that was replayed.")
    ran_at: AwareDatetime
    commit: str | None = None
    run_tags: dict[str, str] = Field(default_factory=dict)
    deterministic: bool = False
    quoted: bool = False
    models: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()
    judges: tuple[JudgeUsed, ...] = ()

    attempts: int
    errored_attempts: int
    cached_attempts: int = 0
    pass_rate: Statistic
    critical_failures: Rate
    schema_failures: Rate
    scores: tuple[Rate, ...] = ()
    by_tag: tuple[Rate, ...] = ()
    by_policy_rule: tuple[Rate, ...] = ()
    usage: Usage = Usage()
    baseline: Comparison | None = None


class RunReport(RunSummary):
    cases: tuple[CaseResult, ...]

    @property
    def erased_results(self) -> int:
        """How many of the cases that its figures count have been erased from it since."""
        ran = self.passed + self.failed + self.errored + self.unscored
        return ran + self.quarantined + self.erased - len(self.cases)

    def as_json(self) -> dict[str, object]:
        """Return the report as JSON, leaving out the cases' fields that have their default."""
        cases = [each.model_dump(mode="json", exclude_defaults=True) for each in self.cases]
        return self.model_dump(mode="json", exclude={"cases"}) | {"cases": cases}

    def summary(self) -> RunSummary:
        return RunSummary(**{name: getattr(self, name) for name in RunSummary.model_fields})


class StoredRun(Record):
    """A report that was loaded into a workspace."""

    number: int
    summary: RunSummary
    added_by: str
    simulated: bool = False
