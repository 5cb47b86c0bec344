"""In DeepEval's environment: loads goldens, and measures outputs with the metrics they name."""

import json
import sys
from pathlib import Path

from deepeval import metrics
from deepeval.dataset import EvaluationDataset
from deepeval.errors import DeepEvalError, MissingTestCaseParamsError
from deepeval.test_case import LLMTestCase, SingleTurnParams, ToolCall
from openai import BadRequestError

export, outputs = sys.argv[1], json.loads(Path("outputs.json").read_text())


def passes(golden, output):
    calls = output.get("tool_calls", []) if isinstance(output, dict) else []
    # A message's calls go in a field of their own.
    output = output["content"] if calls else output
    test_case = LLMTestCase(
        input=golden.input,
        actual_output=output if isinstance(output, str) else json.dumps(output),
        expected_output=golden.expected_output,
        retrieval_context=golden.retrieval_context,
        tools_called=[ToolCall(name=call["function"]["name"]) for call in calls],
    )
    named = golden.additional_metadata["metrics"]
    for arguments in (each["arguments"] for each in named if each["metric"] == "GEval"):
        arguments["evaluation_params"] = [*map(SingleTurnParams, arguments["evaluation_params"])]
    built = [getattr(metrics, each["metric"])(**each["arguments"]) for each in named]
    try:
        return all(succeeds(metric, test_case) for metric in built)
    # DeepEval raises these for a blank output, and for a grader that errs or gives no verdict.
    except (MissingTestCaseParamsError, BadRequestError, DeepEvalError, ValueError):
        return False


def succeeds(metric, test_case):
    metric.measure(test_case, _show_indicator=False)
    return metric.is_successful()


dataset = EvaluationDataset()
if export.endswith(".jsonl"):
    dataset.add_goldens_from_jsonl_file(export)
else:
    dataset.add_goldens_from_json_file(export)
found = {
    golden.name: {
        "input": golden.additional_metadata.get("input", golden.input),
        "expected": golden.expected_output,
        "passed": [passes(golden, output) for output in outputs[golden.name]],
    }
    for golden in dataset.goldens
}
Path("found.json").write_text(json.dumps(found))
