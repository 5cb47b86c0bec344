import re
import shlex
import shutil

import pytest
import typer.main

import curation
from curation.cli.main import app
from curation.workspace.bundled import DEMO_DATA
from tests.pages import PAGES, example_under, text_of


def test_every_command_is_in_the_reference():
    rows = [re.findall(r"`([\w-]+)`", line) for line in text_of("docs/commands.md").splitlines()]
    missing = [
        (name, subcommand)
        for name, command in typer.main.get_command(app).commands.items()
        for subcommand in getattr(command, "commands", [name])
        if not any({name, subcommand} <= set(row) for row in rows)
    ]
    assert missing == []


def test_every_public_name_is_in_the_reference():
    names = [*curation.__all__, *(name for name in vars(curation.Workspace) if name[0] != "_")]
    page = text_of("docs/python-api.md")
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of("README.md")
    ] == []


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DEMO_DATA, "demo")
    exec(example_under("Python API", "docs/python-api.md"), {})
    with curation.Workspace.open("team") as workspace:
        sizes = [len(list(workspace.conversations(queue))) for queue in ("week-1", "flagged")]
    assert sizes == [10, 1]


def test_the_readmes_commands_for_your_own_logs_run(goldsift, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DEMO_DATA / "logs.jsonl", tmp_path)
    lines = example_under("On your own logs", "README.md").splitlines()
    commands = [shlex.split(line, comments=True)[1:] for line in lines]
    assert [goldsift(*words).code for words in commands if words != ["serve"]] == [0, 0, 0, 0]
