"""The table that shows what proposed cases do with bad outputs and with a good one."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from curation.cli.common.invocation import Invocation
from curation.cli.common.output import print_table, progress_bars, say, warn
from curation.cli.golden.options import print_warnings
from curation.workspace import golden

if TYPE_CHECKING:
    from curation.golden.case import Case
    from curation.golden.cases.trial import Trial
    from curation.golden.cases.weak_cases import WeakCases
    from curation.workspace.core import Context

_MAX_ROWS = 50


def tried(context: "Context", set_name: str, cases: Sequence["Case"]) -> list["Trial"]:
    with progress_bars() as progress:
        return golden.try_cases(context, set_name, cases, progress, ask_grader=True)


def print_trials(invocation: Invocation, trials: Sequence["Trial"], *, aside: bool = False) -> None:
    """Print the table and the warnings. `aside` keeps standard output free for the cases."""
    from curation.checks.kinds.criterion import advisory_lines

    if len(trials) == 1 and not invocation.json:
        rows = [(row.title, row.verdict, row.why) for row in trials[0].rows]
        print_table(("Tried on", "Result", "Why"), rows, f"Case {trials[0].case_id}", aside=aside)
    elif trials and not invocation.json:
        _print_many(trials, aside=aside)
    print_warnings([f"Case {trial.case_id}: {each}" for trial in trials for each in trial.warnings])
    standings = Counter[str](each for trial in trials for each in trial.standings.values())
    problems = dict.fromkeys(trial.grader_problem for trial in trials if trial.grader_problem)
    print_warnings([*advisory_lines(standings), *problems])


def print_weak_cases(weak: "WeakCases") -> None:
    if weak.cases:
        rows = [(each.id, each.in_words) for each in weak.cases[:_MAX_ROWS]]
        print_table(("Case", "Weakness"), rows, f"\nWeak cases: {len(weak.cases):,}")
    else:
        say("No case was found to be weak.")
    if len(weak.cases) > _MAX_ROWS:
        say(f"These are the first {_MAX_ROWS}. --json has them all.")
    if caveat := weak.caveat():
        say(caveat)


def _print_many(trials: Sequence["Trial"], *, aside: bool) -> None:
    from curation.golden.cases.trial import overview_of

    header, rows = overview_of(trials)
    weak = sum(bool(trial.weaknesses) for trial in trials)
    title = f"Cases tried: {len(trials):,}. Weak: {weak:,}."
    print_table(header, rows[:_MAX_ROWS], title, aside=aside)
    if len(rows) > _MAX_ROWS:
        (warn if aside else say)(f"These are {_MAX_ROWS}, weak ones first. --json has them all.")
