"""The commands that propose variants and starter cases."""

from typing import Annotated

import typer

from curation.cli.common.invocation import Invocation, command
from curation.cli.common.output import warn
from curation.cli.golden.options import Evidence, Fictional, Reason, SetName
from curation.cli.golden.proposals import DryRun, propose_or_print
from curation.errors import BadInput

commands = typer.Typer()


@command(commands, "vary")
def vary(
    invocation: Invocation,
    set_name: SetName,
    cases: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CASE]...", help="Default: all active cases except variants."),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="typos, case, punctuation or small-talk. Default: all."),
    ] = None,
    paraphrase_with: Annotated[
        str | None, typer.Option(metavar="JUDGE", help="Have this judge's model paraphrase.")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Only cases with this tag.")
    ] = None,
    field: Annotated[
        str | None, typer.Option(metavar="PATH", help="Where the input has the user's words.")
    ] = None,
    count: Annotated[int, typer.Option(metavar="N", help="For each case and method.")] = 1,
    seed: Annotated[
        int, typer.Option(metavar="S", help="The same seed gives the same variants.")
    ] = 0,
    reason: Reason = "The same requests in other words should get the same answers.",
    dry_run: DryRun = False,
) -> None:
    """Propose variants that reword their parent cases and keep the same checks."""
    from curation.workspace.golden import ProposalRequest, VariantPlan, draft_variants

    methods = method or (() if paraphrase_with else VariantPlan.methods)
    plan = VariantPlan(methods, count, seed, field, paraphrase_with)
    made = draft_variants(invocation.open(), set_name, plan, cases or (), tag or ())
    if made.without_text:
        warn(f"Left out {len(made.without_text):,} with no words to vary: {made.without_text[0]}")
    if made.dropped:
        warn(f"Left out {made.dropped:,} whose new wording looked like personal data.")
    propose_or_print(invocation, set_name, ProposalRequest(reason, made.cases), dry_run=dry_run)


@command(commands, "template")
def template(
    invocation: Invocation,
    set_name: SetName,
    case: Annotated[str, typer.Argument(metavar="CASE")],
    field: Annotated[str, typer.Option(metavar="PATH", help="The input's field, such as days.")],
    value: Annotated[list[str], typer.Option(metavar="VALUE", help="One for each variant.")],
    expect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT",
            help="One for each value: FIELD=VALUE, a JSON object, a JSON list of checks, or same.",
        ),
    ] = None,
    reason: Reason = "",
    evidence: Evidence = None,
    fictional: Fictional = False,
    dry_run: DryRun = False,
) -> None:
    """Propose variants with other values in one field, each with its own expectation."""
    from curation.golden.cases.variants import setting_from, templated
    from curation.workspace.golden import ProposalRequest, approved_cases

    if len(value) != len(expect or ()):
        raise BadInput("Give one --expect for each --value: another value may need another answer.")
    (parent,) = approved_cases(invocation.open(), set_name, [case])
    variants = templated(parent, field, list(map(setting_from, value, expect or ())))
    wanted = ProposalRequest(reason, variants, evidence=evidence or (), fictional=fictional)
    propose_or_print(invocation, set_name, wanted, dry_run=dry_run)


@command(commands, "starters")
def starters(
    invocation: Invocation,
    set_name: SetName,
    reason: Reason = "Guard against direct and indirect prompt injection.",
    dry_run: DryRun = False,
) -> None:
    """Propose the starter cases for prompt injection, tagged security."""
    from curation.workspace.golden import ProposalRequest, starter_cases

    propose_or_print(
        invocation, set_name, ProposalRequest(reason, starter_cases()), dry_run=dry_run
    )
