"""In pydantic-evals' environment: evaluates each output, with tool calls made by a mock agent."""

import json
import sys
from pathlib import Path

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from pydantic_ai import Agent, ModelResponse, TextPart, Tool, ToolCallPart
from pydantic_ai._thinking_part import split_content_into_text_and_thinking
from pydantic_ai.models.function import FunctionModel
from pydantic_evals import Dataset

dataset, outputs = Dataset.from_file(sys.argv[1]), json.loads(Path("outputs.json").read_text())
trace.set_tracer_provider(TracerProvider())
Agent.instrument_all()
TOOLS = [
    Tool.from_schema(lambda **_: "", name, "", {"type": "object"}) for name in ("cancel", "find")
]


def answer_in(text):
    """What an agent returns for this text, since Pydantic AI takes the reasoning out."""
    parts = split_content_into_text_and_thinking(text, ("<think>", "</think>"))
    return "".join(each.content for each in parts if isinstance(each, TextPart))


def passes(case, output):
    calls = output.get("tool_calls", []) if isinstance(output, dict) else []
    parts = [ToolCallPart(c["function"]["name"], c["function"]["arguments"]) for c in calls]

    def model(messages, _info):
        return ModelResponse(parts if parts and len(messages) == 1 else [TextPart("Done.")])

    async def task(_inputs):
        await Agent(FunctionModel(model), tools=TOOLS).run("Go.")
        return answer_in(output) if isinstance(output, str) else output

    (result,) = Dataset(name="one", cases=[case]).evaluate_sync(task, progress=False).cases
    if result.evaluator_failures:
        sys.exit(f"{case.name}: {result.evaluator_failures}")
    return all(each.value for each in result.assertions.values())


found = {
    case.name: {
        "input": case.inputs,
        "expected": case.expected_output,
        "passed": [passes(case, output) for output in outputs[case.name]],
    }
    for case in dataset.cases
}
Path("found.json").write_text(json.dumps(found))
