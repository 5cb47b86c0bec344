"""Drafting variants and starter cases. Like any other case, they enter a set by proposal."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass

from curation.errors import BadInput
from curation.golden.case import Case
from curation.golden.cases.files import read_cases
from curation.golden.cases.variants import REWORDINGS, reworded, said_in, said_path, with_wordings
from curation.logs.files.locations import input_file
from curation.workspace.core.bundled_files import STARTER_CASES
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.case_guards import findings_in
from curation.workspace.golden.sets import approved_cases

MOST_VARIANTS_A_METHOD = 20


@dataclass(frozen=True)
class VariantPlan:
    """`count` is for each case and method. `model` names a judge, whose model paraphrases."""

    methods: Sequence[str] = tuple(REWORDINGS)
    count: int = 1
    seed: int = 0
    field: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class Variants:
    """`without_text` are parents with no words to vary. `dropped` looked like personal data."""

    cases: list[Case]
    without_text: list[str]
    dropped: int


@needs("curator")
def draft_variants(
    context: Context,
    set_name: str,
    plan: VariantPlan,
    ids: Sequence[str] = (),
    tags: Collection[str] = (),
) -> Variants:
    """Of the cases named, or else of every active case that is not itself a variant."""
    if unknown := set(plan.methods) - REWORDINGS.keys():
        raise BadInput(f"There is no method '{min(unknown)}'. There are: {', '.join(REWORDINGS)}.")
    if not 1 <= plan.count <= MOST_VARIANTS_A_METHOD:
        raise BadInput(f"Ask for 1 to {MOST_VARIANTS_A_METHOD} variants of each kind.")
    parents = approved_cases(context, set_name, ids, tags=tags)
    parents = [c for c in parents if ids or (c.status == "active" and c.source.kind != "variant")]
    paths = [(case, said_path(case, plan.field)) for case in parents]
    usable = [(case, path) for case, path in paths if path is not None]
    made = [
        variant
        for case, path in usable
        for method in dict.fromkeys(plan.methods)
        for variant in reworded(case, path, method, count=plan.count, seed=plan.seed)
    ]
    made += _paraphrased(context, usable, plan.model, plan) if plan.model else []
    # A misspelt word can look like a name, and a model can invent one.
    tripping = {finding.index for finding in findings_in(context, made)}
    cases = [case for index, case in enumerate(made) if index not in tripping]
    if not cases:
        raise BadInput("There is nothing to vary. Name the field that holds the user's words.")
    return Variants(cases, [case.id for case, path in paths if path is None], len(tripping))


def _paraphrased(
    context: Context, parents: Sequence[tuple[Case, str]], judge: str, plan: VariantPlan
) -> list[Case]:
    # The makers' client libraries are slow to import.
    from curation.golden.cases.paraphrases import paraphrases_of
    from curation.judging.judge import open_client
    from curation.workspace.judges.pins import pin_judge

    model = pin_judge(context, judge)
    if model.definition.function:
        raise BadInput(f"'{model.name}' is a Python function. Name a judge that has a model.")
    variants = []
    with closing(open_client(model.definition)) as client:
        for case, path in parents:
            wordings = paraphrases_of(said_in(case, path), plan.count, model, client)
            variants += with_wordings(
                case, path, "paraphrase", wordings, count=plan.count, seed=plan.seed
            )
    return variants


def starter_cases() -> list[Case]:
    """Direct and indirect prompt injections, tagged `security`."""
    return read_cases(input_file(STARTER_CASES / "security.jsonl"))
