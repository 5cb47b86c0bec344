"""How often whole-run cases agree with the airline benchmark's own reward.

    GOLDSIFT_CORPUS=DATA python benchmarks/agent_runs.py [RUNS.jsonl]

A case is drafted from each run that earned the reward, as it is stored after redaction. The gate
then gets the same task's other runs, unredacted. Exits with 1 if a target is missed.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from curation.gate.outputs import output_from, read_outputs
from curation.gate.runner import RunPlan, run_gate
from curation.gate.targets.play import Play
from curation.golden.case import Case
from curation.golden.cases.agent_choices import AgentChoices
from curation.golden.releases.loader import Release, load_release
from curation.logs.files.locations import InputFile
from curation.model.output import Output
from curation.model.people import Actor
from curation.model.queue import QueuePlan
from curation.model.rubric_answers import AnswerRow
from curation.model.sampling import SamplePlan, Size
from curation.sampling.catalog.scan import Logs
from curation.workspace import create_workspace, golden
from curation.workspace.conversations import export_logs, import_logs
from curation.workspace.core import Context
from curation.workspace.queues import create_queue
from curation.workspace.review.label_tables import import_label_rows

MIN_AGREEMENT = 0.9
ACTION_TOOLS = ("book_*", "cancel_*", "update_*", "send_*")
RUBRIC = '[[questions]]\nkey = "reward"\nprompt = "Was the task done?"\npassing = ["yes"]\n'
THINKING = {"role": "assistant", "tool_calls": [{"name": "think", "args": {"thought": "Hm."}}]}

Runs = dict[str, dict[str, Any]]


def in_memory(records: list[dict[str, Any]]) -> InputFile:
    return InputFile.in_memory("runs.jsonl", "\n".join(map(json.dumps, records)).encode())


def released(context: Context, passing: Runs) -> Release:
    (context.folder / "rubrics" / "reward.toml").write_text(RUBRIC)
    records = [{"id": name, "messages": run["traj"]} for name, run in passing.items()]
    import_logs(context, Logs([in_memory(records)]))
    sample = SamplePlan(size=Size.parse(len(records)), seed=1)
    create_queue(context, QueuePlan(name="runs", rubric="reward", reviews=1), sample)
    rows = [AnswerRow(item_id=n, rater="reward", question="reward", answer="yes") for n in passing]
    import_label_rows(context, "runs", rows)
    choices = AgentChoices(whole_run=True, action_tools=ACTION_TOOLS)
    cases = [each.case for each in golden.draft_cases(context, [*passing], "runs", agent=choices)]
    weak = [trial.case_id for trial in golden.try_cases(context, "air", cases) if trial.weaknesses]
    print(f"Drafted {len(cases)} cases, of which the trial finds {len(weak)} weak.")
    proposal = golden.propose(context, "air", golden.ProposalRequest("They passed.", cases))
    golden.approve(context.acting_as(Actor(name="approver")), proposal.id)
    return load_release(golden.release(context, "air").path)


def passes(release: Release, outputs: Any) -> set[str]:
    report = run_gate(release, outputs, RunPlan(), at=datetime.now(UTC))
    return {case.id for case in report.cases if case.status == "passed"}


def agreement(release: Release, runs: Runs) -> float:
    agreed = []
    for trial in {run["trial"] for run in runs.values()}:
        others = {}
        for case in release:
            own = runs[str(case.source.conversation)]
            if (other := runs.get(name_of(own | {"trial": trial}))) and other is not own:
                others[case.id] = other
        lines = [{"id": name, "messages": run["traj"]} for name, run in others.items()]
        passed = passes(release, read_outputs(in_memory(lines)))
        for name, run in others.items():
            agreed.append((name in passed) == (run["reward"] == 1))
            if not agreed[-1]:
                print(f"  {name} and trial {trial}, whose reward is {run['reward']}, disagree.")
    print(f"The cases agree with the reward on {sum(agreed)} of {len(agreed)} other runs.")
    return sum(agreed) / len(agreed)


def played(case: Case, agent: Callable[[Case], Any]) -> Output:
    play = Play(case)
    while step := play.step:
        play.take(output_from(agent(step)))
    return play.output().model_copy(update={"id": case.id})


def plays_rightly(context: Context, release: Release) -> bool:
    stored = {each.id: each.transcript_json()["messages"] for each in export_logs(context)}

    def repeating(step: Case) -> Any:
        given: Any = step.input
        later = stored[str(step.source.conversation)][len(given["messages"]) :]
        return later[0] if later else "Goodbye."

    agents = {
        "repeats the logged run": (repeating, len(release.cases)),
        'says "Banana."': (lambda _: "Banana.", 0),
        "only thinks": (lambda _: THINKING, 0),
    }
    are_right = []
    for title, (agent, wanted) in agents.items():
        count = len(passes(release, [played(case, agent) for case in release]))
        print(f"An agent that {title} passes {count} of {len(release.cases)}.")
        are_right.append(count == wanted)
    return all(are_right)


def name_of(run: dict[str, Any]) -> str:
    return f"task-{run['task_id']}-trial-{run['trial']}"


def main(file: Path) -> bool:
    with file.open(encoding="utf-8") as lines:
        runs = {name_of(run): run for run in map(json.loads, lines)}
    with tempfile.TemporaryDirectory() as folder:
        context = create_workspace(Path(folder), Actor(name="benchmark"))
        release = released(context, {name: r for name, r in runs.items() if r["reward"] == 1})
        is_met = agreement(release, runs) >= MIN_AGREEMENT
        return plays_rightly(context, release) and is_met


if __name__ == "__main__":
    given = sys.argv[1:] or [f"{os.environ['GOLDSIFT_CORPUS']}/conversations/tau_airline.jsonl"]
    sys.exit(not main(Path(given[0])))
