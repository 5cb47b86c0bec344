"""Reading and writing rubric files, which are TOML."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import Array

from curation.errors import BadInput
from curation.model.record import Record
from curation.model.rubric import KEY_PATTERN, KEY_RULE, MAX_QUESTIONS, Question, Rubric
from curation.model.toml_text import parse_toml

_QUESTION_HEADER = re.compile(r"\s*\[\[\s*questions\s*\]\]")


def parse_rubric(data: bytes, *, name: str, where: str) -> Rubric:
    """Read a rubric file. The rubric is named after the file, whatever a `name` line says."""
    lines = enumerate(data.decode("utf-8-sig", "replace").split("\n"), start=1)
    headers = [number for number, line in lines if _QUESTION_HEADER.match(line)]
    return build_rubric(parse_toml(data, where=where) | {"name": name}, where=where, lines=headers)


def build_rubric(fields: Mapping[str, Any], *, where: str, lines: Sequence[int] = ()) -> Rubric:
    """Check a file's or a form's fields. `lines` are where the questions start in the file."""
    if not re.fullmatch(KEY_PATTERN, fields["name"]):
        raise BadInput(f"{where}: a rubric's name is {KEY_RULE}.")
    written = fields.get("questions")
    if not isinstance(written, list) or not written:
        raise BadInput(f"{where} has no questions. In a file, each starts with [[questions]].")
    if len(written) > MAX_QUESTIONS:
        raise BadInput(f"{where} has over {MAX_QUESTIONS} questions. Split it into two rubrics.")
    starts = [f", line {line}" for line in lines] if len(lines) == len(written) else None
    questions = [
        Question.checked(each, where=f"{where}{starts[n] if starts else ''}, {_place(each, n)}")
        for n, each in enumerate(written)
    ]
    return Rubric.checked({**fields, "questions": questions}, where=where)


def rubric_name_for(file_stem: str) -> str:
    """Turn any file name into a rubric name: `Support bot (1)` becomes `Support-bot-1`."""
    return "-".join(re.findall(r"[A-Za-z0-9_-]+", file_stem)).strip("_-")[:64] or "rubric"


def rubric_toml(rubric: Rubric) -> str:
    """Write text that `parse_rubric` reads back as the same rubric."""
    head = _toml(rubric.model_dump(exclude={"name", "questions"}, exclude_defaults=True))
    return "\n".join([head, *map(_question_toml, rubric.questions)]).lstrip()


def _question_toml(question: Question) -> str:
    fields = question.model_dump(mode="json", exclude_defaults=True)
    if not question.kind_rules.takes_options:
        del fields["options"]
        fields["passing"] = list(question.passing)
        if question.passing == question.kind_rules.default_passing:
            del fields["passing"]
    labels, examples = fields.pop("option_labels", None), fields.pop("examples", [])
    parts = ["[[questions]]\n" + _toml(fields)]
    if labels:
        parts.append("[questions.option_labels]\n" + _toml(labels))
    parts += ["[[questions.examples]]\n" + _toml(example) for example in examples]
    return "\n".join(parts)


def _toml(fields: Mapping[str, Any]) -> str:
    """Write one table's fields, with each list item on its own line and tabs as they were typed."""
    table = {name: tomlkit.item(value) for name, value in fields.items()}
    for value in table.values():
        if isinstance(value, Array):
            value.multiline(True)
    return re.sub(r"\\.", lambda escape: escape[0].replace("\\t", "\t"), tomlkit.dumps(table))


def _place(question: object, index: int) -> str:
    key = question.get("key") if isinstance(question, dict) else None
    return f"question '{key}'" if key and isinstance(key, str) else f"question {index + 1}"


class RubricSummary(Record):
    """A rubric file in a listing. `version` is None until its current content is recorded."""

    name: str
    description: str = ""
    questions: tuple[str, ...] = ()
    version: int | None = None
    mistake: str | None = None
