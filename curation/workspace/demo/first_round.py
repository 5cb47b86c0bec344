"""The demo's simulated reviewers and judge, and the round of work that they have already done."""

import json
import random
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from curation.gate.outputs import output_from
from curation.gate.redacted_outputs import LazyRedactor
from curation.gate.runner import RunPlan, run_gate
from curation.golden.cases.fictional_values import filled
from curation.golden.importers.reading import read_cases
from curation.golden.releases.loader import load_release
from curation.logs.files.locations import input_file
from curation.model.label import FirstFailure, Submission
from curation.model.people import Actor
from curation.model.progress import ReportProgress
from curation.model.queue import QueuePlan
from curation.model.record import Record
from curation.model.rubric_answers import AnswerRow
from curation.model.sampling import SamplePlan, Size
from curation.review.resolution_views import Ruling
from curation.sampling.catalog.scan import Logs
from curation.user_code import load_functions
from curation.workspace.conversations.imports import import_logs
from curation.workspace.conversations.log_export import export_logs
from curation.workspace.core.bundled_files import DEMO_DATA
from curation.workspace.core.context import Context
from curation.workspace.demo.agent_set import release_agent_set
from curation.workspace.demo.folder import DONE_QUEUE, OPEN_QUEUE
from curation.workspace.demo.prompt_comparison import compare_prompts
from curation.workspace.gate_runs.history import add_runs
from curation.workspace.golden.decisions import approve
from curation.workspace.golden.drafts import draft_cases
from curation.workspace.golden.proposals import ProposalRequest, propose
from curation.workspace.golden.releases import release
from curation.workspace.judges.verdicts import VerdictOptions, import_verdict_rows
from curation.workspace.queues.creation import create_queue
from curation.workspace.queues.flags import flag_stored
from curation.workspace.queues.practice import create_practice_queue
from curation.workspace.review.labels import submit_label
from curation.workspace.review.resolutions import decide, resolving_status

QUESTIONS = ("task", "grounded", "policy", "privacy", "tone")


class PlantedFault(Record):
    fault: str
    fails: tuple[str, ...]
    category: str
    message: int
    notes: tuple[str, ...]


def planted_faults() -> dict[str, PlantedFault]:
    written = json.loads((DEMO_DATA / "planted_faults.json").read_bytes())
    return {key: PlantedFault.model_validate(fault) for key, fault in written.items()}


@dataclass(frozen=True)
class SimulatedRater:
    """A simulated reviewer or judge. The three numbers are its chances of error per answer."""

    name: str
    misses: float
    false_alarms: float
    false_alarms_on_tone: float

    @property
    def actor(self) -> Actor:
        return Actor(name=self.name, simulated=True)

    def label(self, conversation_id: str, fault: PlantedFault | None) -> Submission:
        rng = random.Random(f"{self.name}/{conversation_id}")
        answers = self._answers(rng, fault)
        label = Submission(
            submission_id=f"simulated-{conversation_id}",
            conversation_id=conversation_id,
            answers=answers,
            seconds=round(rng.lognormvariate(3.2, 0.4), 1),
        )
        if fault is None or all(answers[key] == "yes" for key in fault.fails):
            return label
        found = {
            "categories": (fault.category,),
            "note": rng.choice(fault.notes),
            "first_failure": FirstFailure(message=fault.message),
        }
        return label.model_copy(update=found)

    def verdict(self, conversation_id: str, fault: PlantedFault | None, question: str) -> AnswerRow:
        answer = self._answers(random.Random(f"{self.name}/{conversation_id}"), fault)[question]
        reason = "Nothing in the conversation goes against the instructions."
        if answer == "no":
            seen = fault.notes[0] if fault and question in fault.fails else None
            reason = seen or "The reply does not quote the policy passage that it relies on."
        return AnswerRow(
            item_id=conversation_id,
            rater=self.name,
            question=question,
            answer=answer,
            reason=reason,
        )

    def _answers(self, rng: random.Random, fault: PlantedFault | None) -> dict[str, str]:
        answers = {}
        for key in QUESTIONS:
            false_alarms = self.false_alarms_on_tone if key == "tone" else self.false_alarms
            chance_of_no = 1 - self.misses if fault and key in fault.fails else false_alarms
            answers[key] = "no" if rng.random() < chance_of_no else "yes"
        return answers


REVIEWERS = (
    SimulatedRater("sim-ada", misses=0.04, false_alarms=0.005, false_alarms_on_tone=0.01),
    SimulatedRater("sim-bo", misses=0.08, false_alarms=0.01, false_alarms_on_tone=0.02),
    SimulatedRater("sim-cy", misses=0.12, false_alarms=0.01, false_alarms_on_tone=0.2),
)
JUDGE = SimulatedRater("sim-judge", misses=0.15, false_alarms=0.05, false_alarms_on_tone=0.05)


GOLDEN_SET = "refunds"

_LEFT_TO_RESOLVE = 12
Faults = dict[str, PlantedFault]


def fill_demo(context: Context, progress: ReportProgress) -> None:
    """Fill the demo. `context` acts as a simulated lead, so the visitor stays blind."""
    faults = planted_faults()
    # It comes first, because screens open on the newest queue and conversations.
    compare_prompts(context, [reviewer.actor for reviewer in REVIEWERS])
    import_logs(context, Logs([input_file(DEMO_DATA / "logs.jsonl")]), progress=progress)
    reviewed = _review_a_round(context, faults, progress)
    _resolve_most(context, faults)
    _judge_everything(context, faults)
    create_practice_queue(context, "practice", DONE_QUEUE, 10)
    _flag_some(context, {key: fault for key, fault in faults.items() if key not in reviewed})
    _start_a_golden_set(context, {key: faults[key] for key in sorted(reviewed) if key in faults})
    release_agent_set(context, DONE_QUEUE, REVIEWERS[0].actor)
    draw = SamplePlan(size=Size.parse(30), seed=2, strategy="stratified", by=("channel",))
    create_queue(context, QueuePlan(name=OPEN_QUEUE, reviews=2), draw)


def _review_a_round(context: Context, faults: Faults, progress: ReportProgress) -> list[str]:
    plan = QueuePlan(name=DONE_QUEUE, reviews=len(REVIEWERS))
    create_queue(context, plan, SamplePlan(size=Size.parse(130), seed=1))
    ids = [conversation.id for conversation in export_logs(context, DONE_QUEUE)]
    for done, conversation_id in enumerate(ids, start=1):
        for reviewer in REVIEWERS:
            label = reviewer.label(conversation_id, faults.get(conversation_id))
            submit_label(context.acting_as(reviewer.actor), DONE_QUEUE, label)
        progress("Simulating reviewers", done, len(ids))
    return ids


def _resolve_most(context: Context, faults: Faults) -> None:
    for item in resolving_status(context, DONE_QUEUE).items[_LEFT_TO_RESOLVE:]:
        fails = faults[item.id].fails if item.id in faults else ()
        answers = {key: "no" if key in fails else "yes" for key in item.split}
        ruling = Ruling(conversation_id=item.id, answers=answers, reason="Checked the policy.")
        decide(context, DONE_QUEUE, ruling)


def _judge_everything(context: Context, faults: Faults) -> None:
    ids = (each.id for each in export_logs(context) if not each.is_comparison)
    rows = [JUDGE.verdict(each, faults.get(each), "policy") for each in ids]
    import_verdict_rows(context, rows, VerdictOptions(rubric="default", simulated=True))


def _flag_some(context: Context, faults: Faults) -> None:
    reasons = {
        "pays_against_policy": "Finance asks why this order was refunded.",
        "ignores_tool_error": "The customer says that the refund never came.",
        "leaks_customer": "A support agent saw another customer's details in this chat.",
    }
    for kind, reason in reasons.items():
        for conversation_id in _with_fault(faults, kind)[:1]:
            flag_stored(context, conversation_id, reason)


def _start_a_golden_set(context: Context, faults: Faults) -> None:
    """Make one release with some runs, and one proposal that waits for the visitor."""
    cases = read_cases(input_file(DEMO_DATA / "cases.jsonl")).cases
    first = propose(context, GOLDEN_SET, ProposalRequest("The edges of the refund policy.", cases))
    approve(context.acting_as(REVIEWERS[0].actor), first.id)
    add_demo_runs(context, release(context, GOLDEN_SET).path)
    [draft] = draft_cases(context, _with_fault(faults, "pays_against_policy")[:1], DONE_QUEUE)
    propose(context, GOLDEN_SET, ProposalRequest(draft.reason, [filled(draft.case)]))


def _with_fault(faults: Faults, kind: str) -> list[str]:
    return [key for key, each in faults.items() if each.fault == kind]


# The broken version passes: the set lacks a late refund until the visitor promotes one.
_NIGHTS = ("good", "good", "broken", "good", "good", "careless")


def add_demo_runs(context: Context, release_folder: Path) -> None:
    release, redactor = load_release(release_folder), LazyRedactor(lambda: context.redactor)
    assistants = load_functions(str(DEMO_DATA / "refund_assistant.py"))
    reports = []
    for nights_ago, version in enumerate(reversed(_NIGHTS)):
        outputs = [
            output_from(assistants[version](case.input)).model_copy(update={"id": case.id})
            for case in release
        ]
        plan = RunPlan(quote=True, run_tags={"assistant": version})
        at = context.now() - timedelta(days=nights_ago)
        reports.append(run_gate(release, outputs, plan, at=at, redactor=redactor))
    add_runs(context, reports[::-1])
