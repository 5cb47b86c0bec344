"""Runs an export through promptfoo's own command, with a mock provider."""

import json
from pathlib import Path
from typing import Any

from environments import HERE, run_quietly

_SOME_TEST_FAILED = 100


def run(
    modules: Path, export: Path, outputs: dict[str, list[Any]], port: int = 0
) -> dict[str, Any]:
    folder = export.parent
    # A prompt for each output. promptfoo fills in a prompt that is JSON in another way.
    prompts = [_prompt(number) for number in range(max(map(len, outputs.values())))]
    config = {
        "prompts": prompts,
        "providers": [f"file://{HERE / 'promptfoo_provider.cjs'}"],
        "defaultTest": {"options": {"provider": "openai:chat:gpt-4o"}},
        "tests": [f"file://{export.name}"] if export.suffix == ".json" else f"file://{export.name}",
    }
    found: dict[str, Any] = {}
    results = evaluate(modules, folder, config, port)
    for result in sorted(results, key=lambda each: each["promptIdx"]):
        _note(result, found)
    return found


def evaluate(modules: Path, folder: Path, config: dict[str, Any], port: int = 0) -> list[Any]:
    (folder / "config.json").write_text(json.dumps(config), "utf-8")
    options = ["--no-cache", "--no-write", "--no-share", "--no-table", "--no-progress-bar"]
    command = [modules / ".bin/promptfoo", "eval", "-c", "config.json", "-o", "ran.json", *options]
    run_quietly(command, folder, allowed=(0, _SOME_TEST_FAILED), port=port)
    return list(json.loads((folder / "ran.json").read_text("utf-8"))["results"]["results"])


def _prompt(number: int) -> str:
    text = f"{number}<{{{{input}}}}>"
    return json.dumps([{"role": "user", "content": text}]) if number % 2 else text


def _note(result: dict[str, Any], found: dict[str, Any]) -> None:
    if "response" not in result:
        raise RuntimeError(f"{result['testCase']['description']}: {result['error'][:500]}")
    seen = json.loads(bytes.fromhex(result["response"]["metadata"]["seen"]))
    variables = {name: value for name, value in seen["vars"].items() if name[:2] != "__"}
    expected = variables.pop("reference", None)
    given = variables.get("input", variables)
    prompt = seen["prompt"]
    prompt = json.loads(prompt)[0]["content"] if prompt.startswith("[") else prompt
    if isinstance(given, str) and prompt.partition("<")[2][:-1] != given:
        raise RuntimeError(f"{seen['id']}: the prompt is {prompt!r}, for the input {given!r}.")
    case = found.setdefault(seen["id"], {"input": given, "expected": expected, "passed": []})
    case["passed"].append(result["success"])
