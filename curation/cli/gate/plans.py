"""Builds a run's plan from the options of `gate` and `replay`, and writes its reports."""

import os
import subprocess
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from curation.cli.common.invocation import Invocation
from curation.cli.common.output import print_json, say
from curation.cli.gate.options import RunOptions
from curation.disk import write_whole
from curation.errors import BadInput
from curation.gate.outcome import Limits
from curation.gate.redacted_outputs import LazyRedactor
from curation.gate.reports.files import read_report, report_csv, report_json, report_junit
from curation.gate.reports.text import report_markdown, report_text
from curation.gate.runner import RunPlan
from curation.gate.selection import Selection
from curation.gate.targets.calls import CallPlan, Target
from curation.gate.targets.function import FunctionTarget
from curation.logs.files.locations import input_file
from curation.model.run_report import Amount, RunReport

if TYPE_CHECKING:
    from curation.gate.targets.model_user import ModelUser
    from curation.redaction.redactor import Redactor

EXIT_CODES = {"pass": 0, "regression": 1, "cannot_tell": 3}


def plan_of(
    options: RunOptions,
    *,
    tags: Iterable[str] = (),
    skipped_tags: Iterable[str] = (),
    quote: bool = False,
    allow_erased: bool = False,
) -> RunPlan:
    return RunPlan(
        selection=Selection(tuple(tags), tuple(skipped_tags), options.deterministic),
        limits=_limits(options, allow_erased),
        calls=CallPlan(options.repeat, options.concurrency, options.timeout, options.retries),
        functions=options.checks,
        judge_modules=tuple(options.allow_module or ()),
        quote=quote,
        commit=options.commit or _checked_out_commit(),
        run_tags=dict(map(_run_tag, options.run_tag or ())),
    )


def target_of(options: RunOptions) -> Target | None:
    if options.function is not None and options.url is not None:
        raise BadInput("Give --function or --url, not both.")
    if options.url is not None:
        from curation.gate.targets.http import HttpTarget

        return HttpTarget(options.url, options.header or ())
    if options.header:
        raise BadInput("--header needs --url.")
    return None if options.function is None else FunctionTarget(options.function)


def user_of(
    file: Path | None, redactor: LazyRedactor
) -> "AbstractContextManager[ModelUser | None]":
    if file is None:
        return nullcontext()
    from curation.gate.targets.model_user import ModelUser, read_user_model

    return closing(ModelUser(read_user_model(file), redactor))


def redactor_near(invocation: Invocation) -> LazyRedactor:
    """A redactor with the workspace's settings file, if there is one. No database is opened."""

    def load() -> "Redactor":
        from curation.workspace.core import read_settings, redactor_for

        return redactor_for(read_settings(invocation.folder).redaction)

    return LazyRedactor(load)


def prepare_files(options: RunOptions, inputs: Iterable[Path]) -> None:
    """Check that every report can be written, before the application is called."""
    # A failing run that replaced its own baseline would pass the next time.
    baselines = [Path(options.baseline)] if options.baseline else []
    taken = {each.resolve() for each in (*inputs, *baselines)}
    for path, _ in _files(options):
        if path.resolve() in taken:
            raise BadInput(f"{path} is already in use in this run. Give each report its own file.")
        taken.add(path.resolve())
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise BadInput(f"{path} cannot be written. Name a file in a folder that can.")


def finish(invocation: Invocation, options: RunOptions, report: RunReport, **more: object) -> None:
    for path, written in _files(options):
        write_whole(path, written(report).encode())
    if invocation.json:
        print_json(report.as_json() | more)
    else:
        say(report_text(report))
    raise typer.Exit(EXIT_CODES[report.outcome])


def _files(options: RunOptions) -> list[tuple[Path, Callable[[RunReport], str]]]:
    kinds = (
        (options.report, report_json),
        (options.markdown, report_markdown),
        (options.junit, report_junit),
        (options.csv, report_csv),
    )
    return [(path, written) for path, written in kinds if path]


def _limits(options: RunOptions, allow_erased: bool) -> Limits:
    given: dict[Amount, float | None] = {
        "tokens": options.max_token_growth,
        "cost_usd": options.max_cost_growth,
        "latency_ms": options.max_latency_growth,
    }
    growth = {amount: most for amount, most in given.items() if most is not None}
    if growth and options.baseline is None:
        raise BadInput("A limit on growth needs a --baseline to grow from.")
    return Limits(
        baseline=None if options.baseline is None else read_report(input_file(options.baseline)),
        noisy=options.noisy,
        tolerance=options.tolerance,
        min_pass_rate=options.min_pass_rate,
        min_score=options.min_score,
        max_growth=growth,
        allow_erased=allow_erased,
    )


def _run_tag(given: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in given.partition("="))
    if not (name and value and given.isprintable()):
        raise BadInput("Write --run-tag as NAME=VALUE on one line, such as prompt=v7.")
    return name, value


def _checked_out_commit() -> str | None:
    try:
        command = ["git", "rev-parse", "--verify", "HEAD"]
        asked = subprocess.run(command, capture_output=True, text=True, check=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        # A job's container may have no Git, or a checkout that belongs to another user.
        return os.environ.get("GITHUB_SHA") or os.environ.get("CI_COMMIT_SHA")
    return asked.stdout.strip()
