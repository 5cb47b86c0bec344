"""In Inspect's environment: runs the samples, and scores each output against the target."""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import CORRECT, includes
from inspect_ai.solver import solver

dataset = json_dataset(sys.argv[1])


@solver
def target_then_nonsense():
    async def solve(state, generate):
        said = state.target.text if state.epoch == 1 else "Zzz."
        state.output = ModelOutput.from_content("mockllm/model", said)
        return state

    return solve


task = inspect_ai.Task(dataset, solver=target_then_nonsense(), scorer=includes(), epochs=2)
(log,) = inspect_ai.eval(task, model="mockllm/model", display="none", log_realtime=False)
wrong = [s.id for s in log.samples if (s.scores["includes"].value == CORRECT) != (s.epoch == 1)]
if log.status != "success" or wrong or len(log.samples) != 2 * len(dataset):
    sys.exit(f"The run ended with {log.status}, and scored these wrongly: {wrong}")


def given(sample):
    text = sample.input if isinstance(sample.input, str) else sample.input[-1].text
    return sample.metadata.get("input", text)


found = {sample.id: {"input": given(sample), "expected": sample.target} for sample in dataset}
Path("found.json").write_text(json.dumps(found))
