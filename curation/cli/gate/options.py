"""The options that `gate` and `replay` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from curation.cli.common.options import OptionGroup, finite, option

APPLICATION, DECISION, CHECKS, REPORTS = "The application", "The outcome", "Checks", "Reports"


def _from_0_to_1(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise typer.BadParameter("give a share from 0 to 1, such as 0.9 for 90%.")
    return value


def _share(text: str) -> Any:
    return option(DECISION, "SHARE", text, callback=_from_0_to_1)


def _growth(what: str) -> Any:
    text = f"The most that {what} may grow over the baseline: 0.2 is 20%."
    return option(DECISION, "SHARE", text, min=0, callback=finite)


@dataclass(frozen=True)
class RunOptions(OptionGroup):
    function: Annotated[
        str | None, option(APPLICATION, "MODULE:NAME", "A Python function, or FILE.py:NAME.")
    ] = None
    url: Annotated[
        str | None, option(APPLICATION, "URL", "An endpoint to POST cases to.", "--url")
    ] = None
    header: Annotated[
        list[str] | None, option(APPLICATION, "'NAME: VALUE'", "Sent to --url. Repeatable.")
    ] = None
    repeat: Annotated[int, option(APPLICATION, "N", "Attempts at each case.", min=1, max=1000)] = 1
    concurrency: Annotated[int, option(APPLICATION, "N", "Calls at once.", min=1, max=500)] = 8
    timeout: Annotated[
        float, option(APPLICATION, "SECONDS", "For each call.", min=0.001, callback=finite)
    ] = 60
    retries: Annotated[
        int, option(APPLICATION, "N", "After a network error, 429 or 5xx.", min=0, max=20)
    ] = 3

    baseline: Annotated[
        str | None, option(DECISION, "REPORT", "An earlier --report to compare with.")
    ] = None
    noisy: Annotated[
        bool, option(DECISION, "", "Test a drop for noise even with one attempt each.", "--noisy")
    ] = False
    tolerance: Annotated[float, _share("With noise, the drop allowed: 0.02 is 2 points.")] = 0.02
    min_pass_rate: Annotated[float | None, _share("The lowest pass rate, such as 0.9.")] = None
    min_score: Annotated[float | None, _share("The lowest mean of each graded check.")] = None
    max_token_growth: Annotated[float | None, _growth("tokens")] = None
    max_cost_growth: Annotated[float | None, _growth("cost")] = None
    max_latency_growth: Annotated[float | None, _growth("p95 latency")] = None

    deterministic: Annotated[
        bool, option(CHECKS, "", "Leave out the judges, for a quick run.", "--deterministic")
    ] = False
    checks: Annotated[
        str | None, option(CHECKS, "MODULE", "The module or FILE.py that defines Python checks.")
    ] = None
    allow_module: Annotated[
        list[str] | None, option(CHECKS, "MODULE", "Let a Python judge run code from it.")
    ] = None

    report: Annotated[Path | None, option(REPORTS, "FILE", "JSON, for --baseline.")] = None
    markdown: Annotated[Path | None, option(REPORTS, "FILE", "For a pull request.")] = None
    junit: Annotated[Path | None, option(REPORTS, "FILE", "JUnit XML.")] = None
    csv: Annotated[Path | None, option(REPORTS, "FILE", "A row for each case.")] = None
    commit: Annotated[
        str | None, option(REPORTS, "TEXT", "Default: the commit that Git has checked out.")
    ] = None
    run_tag: Annotated[
        list[str] | None, option(REPORTS, "NAME=VALUE", "Such as prompt=v7. Repeatable.")
    ] = None
