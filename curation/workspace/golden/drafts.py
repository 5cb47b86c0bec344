"""Drafts cases from conversations, variants and starters, and tries drafts before a proposal."""

import json
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass

from pydantic import JsonValue

from curation.checks.attempt import CheckContext
from curation.errors import BadInput, NotFound
from curation.golden.case import Case
from curation.golden.cases.agent_choices import NO_CHOICES, AgentChoices, as_message
from curation.golden.cases.duplicates import Duplicate, find_duplicates
from curation.golden.cases.pii_scan import CaseFinding
from curation.golden.cases.preferred_replies import promote_preferred, why_not_preferred
from curation.golden.cases.promotion import Promotion, promote
from curation.golden.cases.reviews import Review
from curation.golden.cases.run_drafts import draft_run
from curation.golden.cases.step_drafts import as_step
from curation.golden.cases.suspects import NO_USUAL_WORDING
from curation.golden.cases.trial import Trial
from curation.golden.cases.variants import REWORDINGS, reworded, said_in, said_path, with_wordings
from curation.golden.importers.options import CaseFileOptions
from curation.golden.importers.reading import ImportedCases, read_cases
from curation.logs.files.locations import InputFile, input_file
from curation.model.progress import ReportProgress, unreported
from curation.model.proposal import RULES_ID
from curation.store.conversations.records import get_conversations, openings_of, with_text
from curation.store.db.schema import Transaction
from curation.store.golden.cases import current_cases, origins_of
from curation.store.golden.proposals import all_sets, changes_of, find_set, list_proposals
from curation.store.queues.records import get_item, get_queue, items_of
from curation.workspace.core.bundled_files import STARTER_CASES
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.case_guards import findings_in, reviews_in, reviews_of, usual_wording
from curation.workspace.golden.graded_trials import graded_trials
from curation.workspace.golden.sets import approved_cases
from curation.workspace.golden.weak_cases import local_models
from curation.workspace.review.blindness import note_exposure


@dataclass(frozen=True)
class Candidate:
    """An item that failed review, was flagged, or is a comparison with a `preferred` reply.

    `in_sets` counts open proposals too.
    """

    conversation_id: str
    opening: str
    failed: tuple[str, ...]
    categories: tuple[str, ...]
    flagged_for: str
    in_sets: frozenset[str]
    preferred: bool = False

    @property
    def has_case(self) -> bool:
        return bool(self.in_sets)


@needs("curator")
def draft_cases(
    context: Context,
    conversation_ids: Sequence[str],
    queue_name: str | None = None,
    *,
    message: int | None = None,
    reference: JsonValue = None,
    agent: AgentChoices = NO_CHOICES,
) -> list[Promotion]:
    """Draft a case from each conversation. This shows reviewers' answers, so ends blindness.

    Without a queue, the newest review that found a failure is used, or else the newest.
    """
    ids = list(dict.fromkeys(conversation_ids))
    if len(ids) > 1 and (agent.right_calls or agent.wrong_arguments):
        raise BadInput("A right call or a wrong argument is about one conversation. Name only one.")
    if agent.whole_run and message is not None:
        raise BadInput("A whole run starts at the first reply, so it takes no message to cut at.")
    if agent.right_calls:
        reference = as_message("", agent.right_calls)
    with context.database.reading() as tx:
        queue = get_queue(tx, queue_name) if queue_name else None
        if queue:
            ids = [get_item(tx, queue, each).conversation_id for each in ids]
        stored, reviews = get_conversations(tx, ids), reviews_of(tx, ids)
        failed_in = {
            one.queue.id: one.queue for each in reviews.values() for one in each if one.failed
        }
        usual = {key: usual_wording(tx, each) for key, each in failed_in.items()}
    if len(stored) < len(ids):
        raise NotFound(
            "No stored conversation has that id.", hint="`goldsift logs export` lists them."
        )
    # Without the model a draft would quietly be weaker, so it is loaded here and its error shown.
    redactor = context.redactor
    drafts, services = [], CheckContext(scan=redactor.scan, embedder=lambda: redactor.embedder)
    for each in ids:
        everywhere = reviews.get(each, [])
        review = _chosen([one for one in everywhere if not queue or one.queue.id == queue.id])
        if stored[each].is_comparison:
            drafts.append(
                promote_preferred(
                    stored[each],
                    review,
                    everywhere,
                    agent,
                    message=message,
                    reference=reference,
                    context=services,
                )
            )
            continue
        if agent.whole_run:
            drafts.append(draft_run(stored[each], review, everywhere, agent))
            continue
        step = promote(
            stored[each],
            review,
            everywhere,
            message=message,
            reference=reference,
            usual=usual.get(review.queue.id if review else 0, NO_USUAL_WORDING),
            context=services,
        )
        drafts.append(as_step(step, agent))
    answered = (each for each in reviews if any(one.labels or one.reason for one in reviews[each]))
    note_exposure(context, answered)
    return drafts


def _chosen(reviews: list[Review]) -> Review | None:
    def rank(review: Review) -> tuple[bool, bool]:
        return bool(review.failed or review.preferred), bool(review.labels)

    return max(reversed(reviews), key=rank, default=None)


@needs("curator")
def candidates_in(context: Context, queue_name: str) -> list[Candidate]:
    """The queue's items to make cases of. Listing them counts as seeing their answers."""
    with context.database.reading() as tx:
        queue = get_queue(tx, queue_name)
        items = items_of(tx, queue)
        readable = with_text(tx, [item.conversation_id for item in items])
        items = [item for item in items if item.conversation_id in readable]
        reviews, compares = reviews_in(tx, queue, items), queue.rubric.rubric.compares
        reviews = _with_a_preferred_reply(tx, reviews) if compares else _gone_wrong(reviews)
        openings, promoted = openings_of(tx, reviews), _promoted(tx)
    note_exposure(context, reviews)
    return [
        Candidate(
            each,
            openings[each],
            review.failed,
            review.categories,
            review.reason,
            frozenset(name for name, ids in promoted.items() if each in ids),
            compares,
        )
        for each, review in reviews.items()
    ]


def _gone_wrong(reviews: dict[str, Review]) -> dict[str, Review]:
    return {
        name: review
        for name, review in reviews.items()
        if review.failed or (review.queue.kind == "flagged" and not review.passed)
    }


def _with_a_preferred_reply(tx: Transaction, reviews: dict[str, Review]) -> dict[str, Review]:
    won = [name for name, review in reviews.items() if review.preferred]
    stored, everywhere = get_conversations(tx, won), reviews_of(tx, won)
    return {
        n: reviews[n] for n in won if not why_not_preferred(stored[n], reviews[n], everywhere[n])
    }


def _promoted(tx: Transaction) -> dict[str, set[str]]:
    """For each set, the conversations behind its approved and proposed cases."""
    behind = {each.name: set[str]().union(*origins_of(tx, each).values()) for each in all_sets(tx)}
    for proposal in list_proposals(tx, only_open=True):
        behind[proposal.set.name].update(*(each.origins for each in changes_of(tx, proposal)))
    return behind


@needs("curator")
def try_cases(
    context: Context,
    set_name: str,
    cases: Sequence[Case],
    progress: ReportProgress = unreported,
    *,
    ask_grader: bool = False,
) -> list[Trial]:
    """Try each case on bad outputs and on its reference. Judges and functions are not run.

    Criteria go by what the set's grader has answered, and with `ask_grader` it is asked the rest.
    """
    services = local_models(context.settings.redaction)
    return graded_trials(context, set_name, cases, services, progress, ask=ask_grader)


@needs("curator")
def draft_from_file(context: Context, file: InputFile, options: CaseFileOptions) -> ImportedCases:
    """Read a file's cases, and draft checks for its expected answers. Nothing is stored."""
    return read_cases(file, options, local_models(context.settings.redaction))


@needs("curator")
def scan_cases(context: Context, cases: Sequence[Case]) -> list[CaseFinding]:
    """The personal data that would stop these cases from being proposed. Nothing is stored."""
    return findings_in(context, cases)


@needs("curator")
def duplicates_among(
    context: Context, set_name: str, cases: Sequence[Case], *, near: bool = True
) -> list[Duplicate]:
    """Find duplicates among these cases, the set's cases and those awaiting approval."""
    lines: dict[str, str | None] = {}
    with context.database.reading() as tx:
        if golden_set := find_set(tx, set_name):
            current = current_cases(tx, golden_set).values()
            lines = {each.case_id: each.line for each in current if each.status != "retired"}
            for proposal in list_proposals(tx, golden_set, only_open=True):
                lines |= {change.case_id: change.line for change in changes_of(tx, proposal)}
    new = {case.id: case.input for case in cases}
    present = {
        case_id: json.loads(line)["input"]
        for case_id, line in lines.items()
        if line and case_id != RULES_ID and case_id not in new
    }
    return find_duplicates(new, present, near=near)


MAX_VARIANTS_A_METHOD = 20


@dataclass(frozen=True)
class VariantPlan:
    """The variants to make: `count` per case and method. `model` is a judge that paraphrases."""

    methods: Sequence[str] = tuple(REWORDINGS)
    count: int = 1
    seed: int = 0
    field: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class Variants:
    """Drafted variants. `without_text` had no words to vary, and `dropped` looked personal."""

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
    """Draft variants of the named cases, or else of every active case that is not a variant."""
    if unknown := set(plan.methods) - REWORDINGS.keys():
        raise BadInput(f"There is no method '{min(unknown)}'. There are: {', '.join(REWORDINGS)}.")
    if not 1 <= plan.count <= MAX_VARIANTS_A_METHOD:
        raise BadInput(f"Ask for 1 to {MAX_VARIANTS_A_METHOD} variants of each kind.")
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
    # The providers' client libraries are slow to import.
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
    return read_cases(input_file(STARTER_CASES / "security.jsonl")).cases
