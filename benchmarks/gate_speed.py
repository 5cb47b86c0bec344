"""The gate's CPU time on recorded outputs: 50,000 over 5,000, and against pydantic-evals.

    python benchmarks/gate_speed.py [PYTHON_WITH_PYDANTIC_EVALS]

Exits with 1 if ten times the outputs cost over twelve times as much, or if the gate is not twice
as fast as pydantic-evals. Each figure is the least of three runs, each in a new process. "Work"
leaves out start-up and imports, which would hide growth. Both tools read the cases and outputs
from files, run the same three checks, and must find the same number of failures. The gate also
verifies the release and writes its report.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from curation.golden.case import Case
from curation.golden.releases.builder import Contents, build_manifest
from curation.golden.releases.files import write_release
from curation.model.proposal import CaseRevision
from curation.model.release import StoredRelease

SMALL, LARGE = 5_000, 50_000
MAX_GROWTH, MIN_LEAD = 12, 2
RUNS = 3

GATE = """
import contextlib, io, json, time
from curation.cli import main
from curation.cli.gate import plans
started = time.process_time()
with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
    main.main(["gate", "v1", "--outputs", "outputs.jsonl", "--report", "report.json"])
ended = time.process_time()
print(ended - started, ended, json.load(open("report.json"))["failed"])
"""

RIVAL = """
import json, time
from dataclasses import dataclass
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Contains, Evaluator

@dataclass
class Mentions(Evaluator):
    value: str
    wanted: bool
    def evaluate(self, ctx):
        return (self.value in json.dumps(ctx.output)) == self.wanted

def evaluators(case):
    own = [Mentions(c["value"], c["type"] == "contains") for c in case["checks"]]
    return [Contains(case["expect"]), *own]

async def recorded(inputs):
    return outputs[inputs["id"]]

started = time.process_time()
outputs = {each["id"]: each["output"] for each in map(json.loads, open("outputs.jsonl"))}
cases = [
    Case(name=each["id"], inputs=each["input"] | {"id": each["id"]}, evaluators=evaluators(each))
    for each in map(json.loads, open("v1/cases.jsonl"))
]
dataset = Dataset(name="refunds", cases=cases)
report = dataset.evaluate_sync(recorded, progress=False, max_concurrency=8)
failed = sum(not all(a.value for a in each.assertions.values()) for each in report.cases)
ended = time.process_time()
print(ended - started, ended, failed)
"""


def write_files(folder: Path, count: int) -> None:
    """A case for each output, of which a tenth fail. It is sealed as a release, unreviewed."""
    chance, revisions, outputs = random.Random(count), [], []
    for number in range(count):
        days = chance.randrange(120)
        decision = "deny" if days > 60 else "refund"
        case = Case(
            id=f"refund-{number:05}",
            input={"message": f"Order A-{number} came {days} days ago. Can I have a refund?"},
            expect={"decision": decision},
            checks=[
                {"type": "not_contains", "value": "guarantee", "critical": True},
                {"type": "contains", "value": f"A-{number}"},
            ],
            tags=[f"policy:{decision}"],
        )
        fields = {"id": number, "case_id": case.id, "proposal": 1, "salt": f"{number:032}"}
        blank = dict.fromkeys(CaseRevision._fields)
        revisions.append(CaseRevision(**blank | fields | {"line": case.as_line()}))
        said = decision if chance.random() < 0.9 else "escalate"
        reply = f"About order A-{number}: we have looked at it, and our answer is {said}."
        outputs.append({"id": case.id, "output": {"decision": said, "reply": reply}})
    made = StoredRelease.model_construct(
        version=1, released_by="benchmark", released_at=datetime.now(UTC), self_approved=False
    )
    contents = Contents(revisions)
    manifest = build_manifest("refunds", made, contents, parent=None, proposals=[], judges=[])
    folder.mkdir()
    write_release(folder / "v1", manifest, contents.lines.values())
    (folder / "outputs.jsonl").write_text("".join(json.dumps(each) + "\n" for each in outputs))


def measure(python: str, script: str, folder: Path) -> list[float]:
    quiet = {"LOGFIRE_SEND_TO_LOGFIRE": "false", "OTEL_SDK_DISABLED": "true"}
    done = subprocess.check_output([python, "-c", script], cwd=folder, env=os.environ | quiet)
    return [float(each) for each in done.split()]


def main() -> int:
    rows = {
        "gate, small": (sys.executable, GATE, SMALL),
        "gate, large": (sys.executable, GATE, LARGE),
    }
    if sys.argv[1:]:
        rows["pydantic-evals"] = (str(Path(sys.argv[1]).absolute()), RIVAL, SMALL)
    with tempfile.TemporaryDirectory() as scratch:
        for size in (SMALL, LARGE):
            write_files(Path(scratch, str(size)), size)
        rounds = [
            [
                measure(python, code, Path(scratch, str(size)))
                for python, code, size in rows.values()
            ]
            for _ in range(RUNS)
        ]
    small, large, *rival = best = [min(each) for each in zip(*rounds, strict=True)]
    print(f"{'CPU seconds':<16}{'outputs':>8}{'work':>8}{'whole':>8}{'failed':>8}")
    for (name, (*_, size)), (work, whole, failed) in zip(rows.items(), best, strict=True):
        print(f"{name:<16}{size:>8,}{work:>8.2f}{whole:>8.2f}{failed:>8,.0f}")
    print(f"Growth: {large[0] / small[0]:.1f}x in work, {large[1] / small[1]:.1f}x in all")
    missed = large[0] / small[0] > MAX_GROWTH
    for work, whole, failed in rival:
        print(f"Lead: {work / small[0]:.1f}x in work, {whole / small[1]:.1f}x in all")
        missed |= failed != small[2] or min(work / small[0], whole / small[1]) < MIN_LEAD
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
