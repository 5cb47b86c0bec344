"""BehavTest: a suite. In JSON it has the built-in scorers, and as a module its own as well."""

import re
from textwrap import indent

from curation.checks.base import Check
from curation.checks.javascript import if_up, literal
from curation.checks.kinds.ceiling import Ceiling
from curation.checks.kinds.criterion import Criterion
from curation.checks.kinds.retrieval import Retrieval
from curation.checks.kinds.tool_use import ToolUse
from curation.golden.exporters.base import (
    NOT_EXPRESSED,
    Converted,
    Json,
    PortableCase,
    Tool,
    rubric_of,
    why_it_cannot_pass,
    without_nulls,
)
from curation.golden.exporters.javascript import HAS_ANSWER, script
from curation.golden.exporters.serialization import json_text
from curation.golden.releases.loader import Release
from curation.model.digests import digest_of
from curation.model.json_line import json_line

_NOT_IN_IDS = re.compile(r"[^A-Za-z0-9._-]+")
_SOURCES = {"written": "manual", "conversation": "production-flag"}
_LIMITS = {"max_latency_ms": "maxLatencyMs", "max_cost_usd": "maxCostUsd"}
CASE_IN_A_NOTE = "Goldsift case:\n"
_READER = "behavtest_reply.js"


class _Scorers:
    """The scorers of one case. BehavTest allows each built-in scorer only once per case."""

    def __init__(self) -> None:
        self.configs: dict[str, Json] = {}
        self.scripts: dict[str, str] = {}
        self.criteria: list[str] = []
        self.documents: list[str] | None = None

    def add_built_in(self, check: Check) -> bool:
        match check:
            case Criterion():
                self.criteria.append(check.value)
                self.configs["llmJudge"] = {"rubric": rubric_of(self.criteria)}
                return True
            case ToolUse():
                negated = check.type == "tool_not_called" or None
                call = {"tool": check.name, "argsInclude": check.arguments or None, "not": negated}
                return self._add_once("toolCalled", without_nulls(call))
            case Ceiling(type="max_steps"):
                return self._add_once("maxSteps", {"max": int(check.value), "kind": "tool"})
            case Ceiling() if name := _LIMITS.get(check.type):
                limits = self.configs.setdefault("latencyCost", {})
                limits[name] = min(limits.get(name, check.value), check.value)
                return True
            # Its precision divides by the documents retrieved, and ours by k.
            case Retrieval() if check.metric != "precision" and not self.documents:
                self.documents = list(check.value)
                return self._add_once("retrieval", check.model_dump(include={"metric", "k", "min"}))
        return False

    def add_script(self, name: str, body: str | None) -> bool:
        if body:
            self.scripts[f"{name}_{digest_of(body)[-12:]}"] = script(_READER, body)
        return bool(body)

    def shows_an_answer(self) -> bool:
        """Whether some scorer fails a blank output: a script, or a required tool call."""
        return bool(self.scripts) or "not" not in self.configs.get("toolCalled", {"not": True})

    def _add_once(self, name: str, config: Json) -> bool:
        return self.configs.setdefault(name, config) == config


def convert(portable: PortableCase) -> Converted:
    case, with_scripts = portable.case, portable.suffix == ".mjs"
    scorers, left_out = _scorers(portable) if with_scripts else _built_in_scorers(portable)
    unchecked = len(left_out) == len(portable.checks)
    cannot_pass = unchecked or bool(left_out)
    if cannot_pass and with_scripts:
        reason = literal(why_it_cannot_pass(left_out))
        scorers.add_script(NOT_EXPRESSED, f"throw new Error({reason});")
    elif cannot_pass:
        # JSON has no scorer that always fails, but no application has this tool.
        scorers.configs["toolCalled"] = {"tool": f"({NOT_EXPRESSED})"}
    record = {
        "id": _case_id(case.id),
        "input": case.input if _is_accepted(case.input) else {"input": case.input},
        "expected": portable.expected_text,
        "expectedDocs": scorers.documents,
        "tags": list(case.tags) or None,
        "scorers": [*scorers.configs, *scorers.scripts],
        "scorerConfig": scorers.configs or None,
        "source": _source(portable, left_out),
        "scripts": scorers.scripts or None,
    }
    return Converted(without_nulls(record), left_out, unchecked)


def _scorers(portable: PortableCase) -> tuple[_Scorers, list[Check]]:
    """The scorers and the checks left out. Scripts are preferred, as they match our checks."""
    scorers = _Scorers()
    left_out = [
        check
        for check in portable.checks
        if not scorers.add_script(check.type, check.javascript(portable.case))
        and not scorers.add_built_in(check)
    ]
    if criteria := [each for each in portable.checks if isinstance(each, Criterion)]:
        scorers.add_script("has_answer", if_up(criteria[0], portable.case, HAS_ANSWER))
    elif not scorers.shows_an_answer():
        scorers.add_script("has_answer", HAS_ANSWER)
    return scorers, left_out


def _built_in_scorers(portable: PortableCase) -> tuple[_Scorers, list[Check]]:
    scorers = _Scorers()
    left_out = [check for check in portable.checks if not scorers.add_built_in(check)]
    if scorers.shows_an_answer() or scorers.criteria:  # The rubric fails a blank output.
        return scorers, left_out
    return _Scorers(), [*portable.checks]


def _case_id(case_id: str) -> str:
    """An id that BehavTest accepts. It is stable, because BehavTest compares runs by id."""
    allowed = _NOT_IN_IDS.sub("-", case_id)
    return case_id if allowed == case_id else f"{allowed}.{digest_of(case_id)[-8:]}"


def _source(portable: PortableCase, left_out: list[Check]) -> Json:
    """The case's `source`. It also holds our notes, because unknown keys are refused."""
    kind = _SOURCES.get(portable.case.source.kind, "synthetic")
    missing = f"Not expressed: {'; '.join(check.describe() for check in left_out)}\n"
    written = portable.metadata(left_out=())
    if not _is_accepted(portable.case.input):
        written["input"] = portable.case.input
    # `${NAME}` stands for a variable of the environment, and a check may hold those characters.
    case = json_line(written).replace("${", "$\\u007b")
    note = f"{missing * bool(left_out)}{CASE_IN_A_NOTE}{case}"
    return {"kind": kind, "ref": portable.case.id, "note": note}


def _is_accepted(given: object) -> bool:
    return isinstance(given, dict) or (isinstance(given, str) and bool(given))


def _suite(release: Release, records: list[Json]) -> str:
    suite = {
        "name": release.name,
        "description": f"Release {release.version} of the golden set {release.name}.",
        "pipeline": {"adapter": "http", "config": {"url": "${PIPELINE_URL}"}},
        "cases": [{key: each[key] for key in each if key != "scripts"} for each in records],
    }
    return json_text(suite)


def _module(release: Release, records: list[Json]) -> str:
    scripts = {name: body for each in records for name, body in each.get("scripts", {}).items()}
    functions = "".join(
        f"  {literal(name)}: ({{ output, trace }}) => {{\n{indent(body, '    ')}\n  }},\n"
        for name, body in scripts.items()
    )
    return (
        f"const scorers = {{\n{functions}}};\n\n"
        f"const suite = {_suite(release, records).rstrip()};\n\n"
        "export default { ...suite, scorers };\n"
    )


TOOL = Tool("BehavTest", convert, {".mjs": _module, ".json": _suite})
