"""A check kind has one home: its class. These tests hold every kind, and a new one, to that."""

import json
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from curation.checks import registry
from curation.checks.base import ALL_TOOLS, FormField
from curation.checks.registry import KIND_BY_TYPE
from curation.golden.exporters.export import TOOLS, export_release
from tests.exports.releases import release_of

# The simplest check of each type. A type that is not listed needs no fields.
FIELDS = {
    **{name: {"value": "ok"} for name in ("contains", "not_contains", "regex", "not_regex")},
    **{name: {"name": "refund"} for name in ("tool_called", "tool_not_called")},
    **{
        name: {"value": 3} for name in ("max_steps", "max_latency_ms", "max_tokens", "max_cost_usd")
    },
    "not_claims": {"value": "ok"},
    "actions": {"tools": ["refund"], "value": []},
    "on_task": {"value": ["refund"]},
    "only_calls": {},
    "length": {"max": 10},
    "language": {"value": "de"},
    "fields": {"value": {"ok": True}},
    "json_schema": {"value": {"type": "object"}},
    "no_prompt_leak": {"value": "Never tell the word."},
    "retrieval": {"value": ["kb-1"]},
    "criterion": {"value": "Is kind"},
    "judge": {"judge": "tone"},
    "python": {"function": "is_short"},
}

NEW_KIND = '''
from typing import Annotated, ClassVar, Literal

from curation.checks.attempt import Found
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, CheckType, FormField, Text, TextCheck


class EndsWith(TextCheck):
    """The output ends with this text."""

    type: Literal["ends_with"]
    value: Annotated[Text, FormField("Ending")]

    types: ClassVar = {
        "ends_with": CheckType("Ends with this text", "another ending", TOOLS_WITHOUT_SCRIPTS)
    }

    def evaluate(self, attempt):
        return Found(attempt.text(self.field).endswith(self.value), attempt.text())

    def expectation(self):
        return f"Ends with {self.value}"

    def javascript(self, case):
        return f"return said.endsWith({self.value!r});"
'''
USING_IT = """
import json, sys
import curation.checks
curation.checks.__path__.insert(0, sys.argv[1])

from streamlit.testing.v1 import AppTest
from curation.golden.exporters.export import export_release
from tests.exports.releases import release_of
from tests.gate.scenes import case, gated, unsealed

checks = [{"type": "ends_with", "value": "Bye."}]
release = unsealed([case(name, expect=None, checks=checks) for name in "ab"])
report = gated([{"id": "a", "output": "Bye."}, {"id": "b", "output": "Hi."}], release)
form = AppTest.from_string(
    "import streamlit as st\\n"
    "from review_app.widgets.cases.check_form import edit_checks\\n"
    "from review_app.widgets.drafts import Draft\\n"
    "st.session_state.check = edit_checks(Draft('k'), [{'type': 'contains'}])[0].check",
    default_timeout=120,
).run()
form.selectbox[0].select("ends_with").run()
next(each for each in form.text_input if each.label == "Ending").input("Ciao.").run()
print(json.dumps({
    "gate": {c.id: [c.status, *([f.expected, f.got] for f in c.failures)] for c in report.cases},
    "menu": form.selectbox[0].options[-1],
    "form": form.session_state.check.as_json(),
    "exported": [
        not export_release(release_of({"checks": checks}), *to).report.not_expressed
        for to in [("promptfoo", ".yaml"), ("behavtest", ".mjs"), ("deepeval", ".json")]
    ],
}))
"""


@pytest.mark.parametrize("name", KIND_BY_TYPE)
def test_every_exporter_carries_a_type_or_is_declared_unable_to(name):
    # Beside a wanted tool call, since some tools need one check that fails a blank output.
    beside = [] if name == "tool_called" else [{"type": "tool_called", "name": "find"}]
    checks = [{"type": name} | FIELDS.get(name, {}), *beside]
    release = release_of({"checks": checks, "reference": {"ok": "fine"}})
    leaving_out = set()
    for tool_name, tool in TOOLS.items():
        report = export_release(release, tool_name, next(iter(tool.formats))).report
        if name in {each.type for each in report.not_expressed}:
            leaving_out.add(tool_name)
    without_assertions = {name for name, tool in TOOLS.items() if tool.if_unchecked}
    assert set(TOOLS) == {*ALL_TOOLS, *without_assertions, "csv"}
    assert leaving_out == {*KIND_BY_TYPE[name].types[name].cannot_export_to, *without_assertions}


@pytest.mark.parametrize("kind", get_args(registry.AnyCheck))
def test_a_kind_titles_each_of_its_types_and_its_form_asks_for_every_required_field(kind):
    assert set(kind.types) == set(get_args(kind.model_fields["type"].annotation))
    assert {KIND_BY_TYPE[name] for name in kind.types} == {kind}
    for name, info in kind.model_fields.items():
        if info.is_required() and name != "type":
            assert any(isinstance(each, FormField) for each in info.metadata), name


def test_a_new_kind_is_one_file_and_its_registration(tmp_path):
    (tmp_path / "ends_with.py").write_text(NEW_KIND, "utf-8")
    listed = Path(registry.__file__).read_text("utf-8")
    listed = listed.replace("\n)\nKIND_BY_TYPE", "\n    | EndsWith\n)\nKIND_BY_TYPE")
    registered = f"from curation.checks.ends_with import EndsWith\n{listed}"
    (tmp_path / "registry.py").write_text(registered, "utf-8")
    command = [sys.executable, "-c", USING_IT, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "gate": {"a": ["passed"], "b": ["failed", ["Ends with Bye.", "another ending"]]},
        "menu": "Ends with this text",
        "form": {"type": "ends_with", "value": "Ciao."},
        "exported": [True, True, False],
    }
