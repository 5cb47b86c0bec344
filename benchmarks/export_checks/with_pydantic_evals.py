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
from pydantic_evals.evaluators.llm_as_a_judge import set_default_judge_model

dataset, outputs = Dataset.from_file(sys.argv[1]), json.loads(Path("outputs.json").read_text())
trace.set_tracer_provider(TracerProvider())
Agent.instrument_all()
set_default_judge_model("openai-chat:gpt-4o")
TOOLS = [
    Tool.from_schema(lambda **_: "", name, "", {"type": "object"}) for name in ("cancel", "find")
]


def answer_in(text):
    """What an agent returns for this text, since Pydantic AI takes the reasoning out."""
    parts = split_content_into_text_and_thinking(text, ("<think>", "</think>"))
    return "".join(each.content for each in parts if isinstance(each, TextPart))


def evaluated(case, output):
    calls = output.get("tool_calls", []) if isinstance(output, dict) else []
    parts = [ToolCallPart(c["function"]["name"], c["function"]["arguments"]) for c in calls]

    def model(messages, _info):
        return ModelResponse(parts if parts and len(messages) == 1 else [TextPart("Done.")])

    async def task(_inputs):
        await Agent(FunctionModel(model), tools=TOOLS).run("Go.")
        return answer_in(output) if isinstance(output, str) else output

    (result,) = Dataset(name="one", cases=[case]).evaluate_sync(task, progress=False).cases
    if any(each.source.name != "LLMJudge" for each in result.evaluator_failures):
        sys.exit(f"{case.name}: {result.evaluator_failures}")
    return result


def holds(case):
    return all(each.value for each in case.assertions.values())


def passed(case):
    """As docs/exports.md has it."""
    answered = any(map(str.isalnum, str(case.output or "")))
    return answered and not case.evaluator_failures and holds(case)


found = {
    case.name: {
        "input": case.inputs,
        "expected": case.expected_output,
        "passed": [*map(holds, results)],
        "guarded": [*map(passed, results)],
    }
    for case in dataset.cases
    for results in [[evaluated(case, output) for output in outputs[case.name]]]
}
Path("found.json").write_text(json.dumps(found))
