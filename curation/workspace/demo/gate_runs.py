"""A few nights of the gate, run for real on versions of the demo's assistant, and backdated."""

from datetime import timedelta
from pathlib import Path

from curation.checks.functions import load_functions
from curation.gate.outputs import output_from
from curation.gate.redacted_outputs import LazyRedactor
from curation.gate.runner import RunPlan, run_gate
from curation.golden.releases.loader import load_release
from curation.workspace.core.bundled_files import DEMO_DATA
from curation.workspace.core.context import Context
from curation.workspace.gate_runs.history import add_runs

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
