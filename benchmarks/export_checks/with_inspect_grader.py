"""In Inspect's environment: grades each output by the criteria, as docs/exports.md shows."""

import json
import re
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, model_graded_qa, scorer
from inspect_ai.solver import solver

dataset, outputs = json_dataset(sys.argv[1]), json.loads(Path("outputs.json").read_text())
TEMPLATE = "Input: {question}\nReference: {criterion}\nOutput: {answer}\n{criteria}\n{instructions}"


@scorer(metrics=[accuracy()])
def meets_criteria():
    grade = model_graded_qa(TEMPLATE)

    async def score(state, target):
        graded = await grade(state, target)
        passed = graded.value == CORRECT and any(map(str.isalnum, state.output.completion))
        return Score(value=CORRECT if passed else INCORRECT, explanation=graded.explanation)

    return score


@solver
def each_output():
    async def solve(state, generate):
        listed = outputs[state.sample_id]
        # Inspect's providers take the reasoning out.
        said = re.sub("<think>.*</think>", "", listed[(state.epoch - 1) % len(listed)])
        state.output = ModelOutput.from_content("mockllm/model", said)
        return state

    return solve


epochs = max(map(len, outputs.values()))
task = inspect_ai.Task(dataset, solver=each_output(), scorer=meets_criteria(), epochs=epochs)
grader = get_model("openai/gpt-4o", responses_api=False)
(log,) = inspect_ai.eval(
    task, model=grader, display="none", log_realtime=False, fail_on_error=False
)
found = {sample.id: {"passed": []} for sample in dataset}
for each in sorted(log.samples, key=lambda each: each.epoch):
    found[each.id]["passed"].append(
        not each.error and each.scores["meets_criteria"].value == CORRECT
    )
Path("found.json").write_text(json.dumps(found))
