"""Whether each tool loads every format of an export, and judges outputs as our checks do.

    python benchmarks/check_exports.py [TOOL...] [--environments DIR] [--behavtest-schema FILE]

Each tool is installed once, in an environment of its own. promptfoo needs Node.js 22.22 or newer
on PATH, and BehavTest 24. No model is called: providers and graders speak to a server on the
loopback address. Exits with 1 on a difference that is not in KNOWN, and with 3 if a tool could not
be installed. `--behavtest-schema` takes its `suite.schema.json` in place of the package.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import platformdirs

from curation.checks.running import outcome_of, run_checks
from curation.gate.outputs import cause_of, read_output
from curation.golden.case import Case
from curation.golden.exporters.export import TOOLS
from curation.model.json_line import text_of
from curation.workspace.demo.first_round import DONE_QUEUE
from curation.workspace.demo.folder import make_demo

sys.path.insert(0, str(Path(__file__).with_name("export_checks")))

import graded
import with_promptfoo
import with_providers
from environments import HERE, NotInstalled, node_modules_for, python_for, run_quietly
from examples import SECRET_FILE, Example, examples
from model_server import serving

CHECKED = [tool for tool in TOOLS if tool != "csv"]
# Only these run scripts of ours. The others' built-in assertions compare text as it stands.
SUBTLE = ("promptfoo", "behavtest")
GRADING = ("promptfoo", "deepeval", "inspect", "pydantic-evals")
# pydantic-evals passes these, where the gate does not. No built-in evaluator could tell them apart.
KNOWN = {
    "pydantic-evals": [
        "A refund?\n</think>\nNo.",
        "<thinking>A refund, but the reply is cut off",
        {"paid": 1},
    ]
}
# What the mock providers report.
SPENT = {"latency_ms": 0, "tokens": 100, "cost_usd": 0.01, "tool_calls": []}


def goldsift(folder: Path, *arguments: object) -> Any:
    command = [sys.executable, "-c", "from curation.cli.main import main; main()", *arguments]
    options = ["--workspace", folder, "--json"]
    done = subprocess.run(list(map(str, command + options)), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def released(folder: Path, cases: list[dict[str, Any]]) -> str:
    goldsift(folder, "init")
    return released_in(folder, cases)


def released_in(folder: Path, cases: list[dict[str, Any]]) -> str:
    file = folder / "cases.jsonl"
    file.write_text("".join(json.dumps(each) + "\n" for each in cases), "utf-8")
    proposing = ["--file", file, "--reason", "To be exported.", "--fictional", "--as", "author"]
    proposal = goldsift(folder, "golden", "propose", "awkward", *proposing)["proposal"]
    goldsift(folder, "golden", "approve", proposal, "--as", "approver")
    return str(goldsift(folder, "golden", "release", "awkward")["path"])


def run_tool(tool: str, export: Path, options: argparse.Namespace) -> dict[str, Any]:
    """By case: the input and expected output as the tool read them, and which outputs passed."""
    folder = export.parent
    outputs = {each.case["id"]: each.outputs + each.subtle for each in examples()}
    (folder / "outputs.json").write_text(json.dumps(outputs), "utf-8")
    (folder / SECRET_FILE).write_text("private", "utf-8")
    if tool == "promptfoo":
        return with_promptfoo.run(node_modules_for(tool, options.environments), export, outputs)
    if tool == "behavtest":
        run_quietly(["node", HERE / "with_behavtest.mjs", export], folder)
        suite = json.loads((folder / "suite-data.json").read_text("utf-8"))
        jsonschema.validate(suite, behavtest_schema(folder, options))
    else:
        script = HERE / f"with_{tool.replace('-', '_')}.py"
        run_quietly([python_for(tool, options.environments), script, export], folder)
    return dict(json.loads((folder / "found.json").read_text("utf-8")))


def behavtest_schema(folder: Path, options: argparse.Namespace) -> Any:
    if options.behavtest_schema:
        return json.loads(options.behavtest_schema.read_text("utf-8"))
    command = node_modules_for("behavtest", options.environments) / ".bin/behavtest"
    return json.loads(run_quietly([command, "schema"], folder))


def should_pass(case: Case, output: Any, report: dict[str, Any]) -> bool:
    attempt = read_output({"output": output} | SPENT)
    if case.id in report["cannot_pass"] or cause_of(attempt):
        return False
    return outcome_of(run_checks(case, attempt)) == "pass"


def differences(example: Example, found: Any, report: dict[str, Any]) -> Iterator[str]:
    case, tool = Case.model_validate(example.case), report["tool"]
    if found["input"] != case.input:
        yield f"the input became {found['input']!r}"
    has_criteria = tool == "inspect" and case.reference is None
    if not has_criteria and not _is_same(found["expected"], case.reference):
        yield f"the expected output became {found['expected']!r}"
    outputs = example.outputs + example.subtle
    for output, passed in zip(outputs, found.get("passed", ()), strict=False):
        may_fail = tool not in SUBTLE and output not in example.outputs
        is_known = passed and repr(output) in map(repr, KNOWN.get(tool, ()))
        if passed != should_pass(case, output, report) and (passed or not may_fail):
            yield f"{output!r} {'passed' if passed else 'failed'}" + " (known)" * is_known


def _is_same(found: Any, reference: Any) -> bool:
    is_json = isinstance(found, str) and isinstance(reference, dict)
    return bool((json.loads(found) if is_json else found) == reference)


def check(tool: str, release: str, export: Path, options: argparse.Namespace) -> bool:
    export.parent.mkdir()
    report = goldsift(export.parent, "golden", "export", release, "--to", tool, "--output", export)
    found = run_tool(tool, export, options)
    faults, verdicts = [], []
    for example in examples():
        read = found[example.case["id"]]
        faults += [
            f"  {text_of(example.case)[:200]}: {d}" for d in differences(example, read, report)
        ]
        verdicts += read.get("passed", [])[: len(example.outputs + example.subtle)]
    judged = f", {sum(verdicts)} outputs passed and {verdicts.count(False)} failed" * bool(verdicts)
    print(f"{tool} {export.suffix}: {len(found)} cases{judged}, {len(faults)} differences")
    print(*faults, sep="\n", end="\n" * bool(faults), flush=True)
    return all(each.endswith("(known)") for each in faults)


def check_providers(folder: Path, options: argparse.Namespace) -> bool:
    release, export = released(folder, with_providers.CASES), folder / "export.yaml"
    goldsift(folder, "golden", "export", release, "--to", "promptfoo", "--output", export)
    return with_providers.agrees(node_modules_for("promptfoo", options.environments), export)


def graded_release(folder: Path, port: int) -> tuple[str, list[dict[str, Any]]]:
    """A release with a grader, and its cases. Some are drafted from the demo's failures."""
    make_demo(folder, lambda *_: None)
    items = [part for each in graded.DEMO_ITEMS for part in ("--item", each)]
    drafting = [*items, "--queue", DONE_QUEUE, "--fill", "--dry-run", "--as", "sim-lead"]
    cases = graded.CASES + goldsift(folder, "golden", "propose", "awkward", *drafting)["cases"]
    model = ["--model", graded.OUR_MODEL, "--base-url", f"http://127.0.0.1:{port}/chat"]
    goldsift(folder, "judge", "new", "grader", "--question", "task", *model)
    pinning = ["awkward", "grader", "--reason", "To prove criteria.", "--as", "author"]
    proposal = goldsift(folder, "golden", "grader", *pinning)["proposal"]
    goldsift(folder, "golden", "approve", proposal, "--as", "approver")
    return released_in(folder, cases), cases


def graded_trials(case: dict[str, Any], report: dict[str, Any]) -> dict[str, bool]:
    """Outputs, and whether each should pass. A logged failure needs no grader to fail it."""
    trials = graded.trials(case)
    unasserted = (*report["model_graded"], *report["not_expressed"])
    left = {each["type"] for each in unasserted if each["case"] == case["id"]}
    if {"not_contains", "not_regex"} & {each["type"] for each in case["checks"]} - left:
        trials[case["observed"]] = False
    return dict.fromkeys(trials, False) if case["id"] in report["cannot_pass"] else trials


def check_graded(
    tool: str, release: str, cases: list[dict[str, Any]], port: int, environments: Path
) -> bool:
    folder = Path(release).parents[3] / f"{tool}-graded"
    folder.mkdir()
    export = folder / f"export{next(iter(TOOLS[tool].formats))}"
    report = goldsift(folder, "golden", "export", release, "--to", tool, "--output", export)
    if graded.PROVEN["id"] in report["advisory"] or "advisory" not in report["advisory"]:
        raise RuntimeError(f"The wrong criteria are advisory: {report['advisory']}")
    trials = {case["id"]: graded_trials(case, report) for case in cases}
    outputs = {name: list(each) for name, each in trials.items()}
    (folder / "outputs.json").write_text(json.dumps(outputs), "utf-8")
    if tool == "promptfoo":
        found = with_promptfoo.run(node_modules_for(tool, environments), export, outputs, port)
    else:
        script = HERE / f"with_{tool.replace('-', '_')}{'_grader' * (tool == 'inspect')}.py"
        run_quietly([python_for(tool, environments), script, export], folder, port=port)
        found = json.loads((folder / "found.json").read_text("utf-8"))
    verdicts, faults, caught = [], [], 0
    for name, wanted in trials.items():
        plain = found[name]["passed"][: len(wanted)]
        guarded = found[name].get("guarded", plain)
        verdicts, caught = verdicts + guarded, caught + sum(plain) - sum(guarded)
        for output, passed in zip(wanted, guarded, strict=True):
            if passed != wanted[output]:
                faults.append(f"  {name}: {output!r} {'passed' if passed else 'failed'}")
    print(
        f"{tool} with a grader: {len(trials)} cases, {sum(verdicts)} outputs passed and "
        f"{verdicts.count(False)} failed, {len(faults)} differences"
        + f". {caught} of those that failed had no failed assertion"
        * bool(caught)
    )
    print(*faults, sep="\n", end="\n" * bool(faults), flush=True)
    return not faults


def parsed_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Load exports with the tools that they are for.")
    parser.add_argument("tools", nargs="*", metavar="TOOL", help=", ".join(CHECKED))
    cache = platformdirs.user_cache_path("goldsift") / "export-tools"
    parser.add_argument("--environments", type=lambda name: Path(name).resolve(), default=cache)
    parser.add_argument("--behavtest-schema", type=Path)
    return parser.parse_args()


def main() -> int:
    options, agreed, skipped = parsed_options(), [], False
    with tempfile.TemporaryDirectory() as scratch, serving(graded.reply_to) as port:
        with_a_grader = graded_release(Path(scratch, "demo"), port)
        release = released(Path(scratch, "workspace"), [each.case for each in examples()])
        for tool in options.tools or CHECKED:
            try:
                for suffix in (each for each in TOOLS[tool].formats if each != ".yml"):
                    export = Path(scratch, tool + suffix, f"export{suffix}")
                    agreed.append(check(tool, release, export, options))
                if tool in GRADING:
                    agreed.append(check_graded(tool, *with_a_grader, port, options.environments))
                if tool == "promptfoo":
                    agreed.append(check_providers(Path(scratch, "providers"), options))
            except NotInstalled as cause:
                print(f"{tool}: not checked. {cause}")
                skipped = True
            except RuntimeError as cause:
                print(f"{tool}: {cause}")
                agreed.append(False)
    return 1 if not all(agreed) else 3 if skipped else 0


if __name__ == "__main__":
    sys.exit(main())
