"""Writing a judge's file, and changing it without losing what a person wrote there."""

import tomlkit

from curation.judging.definition import JudgeDefinition, JudgeExample

DRAFT_PROMPT = """\
You review an assistant's work for the team that runs it.
Follow the question's guidance, and rest your answer on what the conversation shows.
A longer or more confident reply is not a better one.
"""

_HINTS = {
    "base_url": '# base_url = "http://localhost:11434/v1"  # Ollama, vLLM, llama.cpp, a gateway',
    "api_key_env": '# api_key_env = "MY_JUDGE_KEY"  # The variable that holds the key.',
    "context_tokens": "# context_tokens = 4096  # A conversation that may not fit is an error.",
    "prices": "# prices = { input = 1.0, output = 4.0 }  # Dollars for a million tokens.",
}
_ALWAYS_WRITTEN = ("rubric", "question", "provider", "model", "function")
_FOR_MODELS = ("temperature", "max_output_tokens", *_HINTS)


def judge_toml(definition: JudgeDefinition) -> str:
    """Write a new judge's file, with the optional fields as comments."""
    fields = definition.model_dump(mode="json", exclude_none=True)
    lines = ["# Any change here makes a new version, which has to earn its own standing."]
    if definition.function:
        lines.append("# So does a change to the function's module, or to yours that it imports.")
    for name in _ALWAYS_WRITTEN + (() if definition.provider == "python" else _FOR_MODELS):
        if name in fields:
            lines.append(f"{name} = {tomlkit.item(fields[name]).as_string()}")
        elif name in _HINTS:
            lines.append(_HINTS[name])
    if definition.prompt:
        quoted = tomlkit.string(f"{definition.prompt}\n", multiline=True).as_string()
        prompt = quoted.replace('"""', '"""\n', 1)  # TOML drops this first line break.
        lines += ["", "# The question, its guidance and options follow this.", f"prompt = {prompt}"]
    return "\n".join(lines) + "\n"


def with_example(text: str, example: JudgeExample) -> str:
    """Add an example to a judge's file, or correct the answer of one that is already there."""
    document = tomlkit.parse(text)
    if "examples" not in document:
        document["examples"] = tomlkit.aot()
    examples = document.setdefault("examples")
    for earlier in examples:
        if str(earlier["conversation"]) == example.conversation:
            earlier["answer"] = example.answer
            break
    else:
        examples.append(example.model_dump())
    return tomlkit.dumps(document)
