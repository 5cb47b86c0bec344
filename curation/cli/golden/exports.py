"""The command that exports a release to another eval tool."""

from pathlib import Path
from typing import Annotated

import typer

from curation.cli.common.invocation import Invocation, command
from curation.cli.common.output import warn
from curation.cli.golden.releases import ReleasePath
from curation.model.plurals import counted

commands = typer.Typer()

ToolName = Annotated[
    str,
    typer.Option(
        "--to",
        metavar="TOOL",
        help="promptfoo, deepeval, inspect, pydantic-evals, langfuse, ragas, behavtest or csv.",
    ),
]
OutputFile = Annotated[
    Path, typer.Option(metavar="FILE", help="Its suffix picks among the tool's formats.")
]
Without = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TYPE",
        help="Leave out the checks of this type, so that a case can pass without them. Repeatable.",
    ),
]


@command(commands, "export")
def export(
    invocation: Invocation,
    path: ReleasePath,
    tool: ToolName,
    output: OutputFile,
    without: Without = None,
) -> None:
    """Write a release's active cases as a file that another tool loads. Needs no workspace."""
    from curation.golden.exporters.export import export_to_file, warnings_of

    report = export_to_file(path, tool.lower(), output, without or ())
    for line in warnings_of(report):
        warn(line)
    if report.cannot_pass and report.not_expressed:
        warn("To let cases pass without a type of check, name it with --without TYPE.")
    omitted = {"quarantined": report.quarantined, "erased": report.erased}
    left_out = " and ".join(f"{count:,} {why}" for why, count in omitted.items() if count)
    invocation.report(
        {"path": str(output)} | report.model_dump(mode="json"),
        f"Wrote {counted(report.cases, 'case')} of {report.set} v{report.version} "
        f"to {output}."
        + (f" Left out: {left_out}." if left_out else "")
        + (f" Not checked: {', '.join(report.without)}." if report.without else ""),
    )
