"""Tries a set's active cases, to list the weak ones."""

from curation.checks.attempt import CheckContext
from curation.golden.case import Case
from curation.golden.cases.weak_cases import MAX_TRIED_WITH_MODELS, WeakCases, weak_among
from curation.model.progress import unreported
from curation.model.redaction_settings import RedactionSettings
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.store.golden.cases import current_cases
from curation.store.golden.proposals import get_set
from curation.workspace.core.context import Context, needs
from curation.workspace.core.settings import redactor_for
from curation.workspace.golden.case_edits import (
    case_in,
    cases_in_force,
    live_revisions,
    rules_in,
    rules_of,
)
from curation.workspace.golden.graded_trials import graded_trials


@needs("curator")
def weak_cases_of(context: Context, set_name: str) -> WeakCases:
    """The ids of the weak cases, and what each gets wrong. It reveals no reviewer's answers."""
    with context.database.reading() as tx:
        found = _weak_cases(tx, set_name, context.settings.redaction)
    return _with_proven_criteria(context, set_name, found)


def _with_proven_criteria(context: Context, set_name: str, found: WeakCases) -> WeakCases:
    """Try the weak cases again with what the grader has answered. Nothing new is asked."""
    if not found.cases or (rules := rules_of(context, set_name)).grader is None:
        return found
    revisions = cases_in_force(context, set_name, [each.id for each in found.cases]).values()
    cases = [case for case in map(case_in, revisions) if case.criteria(rules.checks)]
    models = local_models(context.settings.redaction)
    first, others = cases[:MAX_TRIED_WITH_MODELS], cases[MAX_TRIED_WITH_MODELS:]
    trials = graded_trials(context, set_name, first, models, unreported, ask=False)
    proven = (each for each in trials if "proven" in each.standings.values())
    return found.after(proven, untried=[each.id for each in others])


def local_models(settings: RedactionSettings) -> CheckContext:
    # These are lambdas, so that the model loads only if a check asks for it.
    return CheckContext(
        scan=lambda text: redactor_for(settings).scan(text),
        embedder=lambda: redactor_for(settings).embedder,
    )


@kept(most=4)
def _weak_cases(tx: Transaction, set_name: str, settings: RedactionSettings) -> WeakCases:
    revisions = current_cases(tx, get_set(tx, set_name))
    active = (each.line for each in live_revisions(revisions) if each.status == "active")
    cases = (Case.model_validate_json(line) for line in active if line)
    return weak_among(cases, rules_in(revisions).checks, local_models(settings))
