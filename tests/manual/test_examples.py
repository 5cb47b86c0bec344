"""Every example in the manual is run in order, or listed in not_run.py with a reason.

An `sh` block runs command by command, and a `python` block as a script. A block that the page
names as a file is saved, and a later example must use it. Any other needs a reader in scenes.py.
"""

import shutil
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from curation.workspace.core import read_settings
from curation.workspace.core.settings import SETTINGS_FILE
from curation.workspace.demo import make_demo
from tests.manual.not_run import NOT_RUN
from tests.manual.scenes import SCENES, Stage
from tests.manual.terminal import Terminal, commands_in, stated_exit_code
from tests.manual.usage import mistakes_in
from tests.pages import PAGES, examples_in


def steps_of(page):
    """Its examples, with each shell command apart."""
    return [
        replace(example, text=text)
        for example in examples_in(page)
        for text in (commands_in(example.text) if example.language == "sh" else [example.text])
    ]


def is_listed(step):
    return any(page == step.page and step.text.startswith(start) for page, start in NOT_RUN)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "demo"
    make_demo(folder, lambda *_: None)
    return folder


@pytest.fixture
def new_stage(demo, tmp_path_factory, request):
    def make(empty):
        folder = tmp_path_factory.mktemp("reader")
        if not empty:
            shutil.copytree(demo, folder, dirs_exist_ok=True)
        return Stage(stack.enter_context(Terminal(folder)), demo, request.getfixturevalue)

    with ExitStack() as stack:
        yield make


def follow(steps, new_stage, scenes=SCENES):
    stages, waiting = [], dict(scenes)
    for number, step in enumerate(steps):
        due = [waiting.pop(place) for place in (step.page, step.section) if place in waiting]
        empty = any(each.empty for each in due)
        if empty or not stages:
            stages.append(new_stage(empty))
        for each in due:
            each.arrange(stages[-1])
        take(step, stages[-1], later="".join(each.text for each in steps[number + 1 :]))
    unused = [start for each in stages for start in (*each.before, *each.says, *each.readers)]
    assert not unused, f"The scene expects examples that start with {unused}."


def take(step, stage, later):
    if action := arranged_for(step, stage.before):
        action()
    if read := arranged_for(step, stage.readers):
        read(step.text)
    elif step.file:
        save(step, stage.terminal, later)
    elif step.language == "python":
        stage.terminal.run_python(step.text)
    else:
        assert step.language == "sh", f"{step.place}: nothing reads this example."
        code, printed = stage.terminal.run(step.text), stage.terminal.printed
        assert code == stated_exit_code(step.text), f"{step.place}: {step.text}\n{printed}"
        assert (arranged_for(step, stage.says) or "") in printed, f"{step.place}: {step.text}"


def arranged_for(step, arrangements):
    """Each is used once, so that one that outlives its example is noticed."""
    start = next((each for each in arrangements if step.text.startswith(each)), None)
    return arrangements.pop(start, None)


def save(step, terminal, later):
    (terminal.folder / step.file).write_text(terminal.with_stand_ins(step.text), encoding="utf-8")
    if step.file == SETTINGS_FILE:
        read_settings(terminal.folder)
    else:
        as_module = f"{Path(step.file).stem}:"
        assert step.file in later or as_module in later, f"{step.place}: nothing uses this file."


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)])
def test_the_examples_work_as_printed(page, new_stage):
    steps = steps_of(page)
    follow([step for step in steps if not is_listed(step)], new_stage)
    assert [each for step in filter(is_listed, steps) for each in mistakes_in(as_run(step))] == []


def as_run(step):
    """A workflow folds a command over several lines."""
    if step.language != "yaml":
        return step.text
    parts = yaml.parse(step.text)
    return "\n".join(each.value for each in parts if isinstance(each, yaml.ScalarEvent))


def test_no_scene_or_excuse_outlives_its_example():
    examples = [each for page in PAGES for each in examples_in(page)]
    assert set(SCENES) - {at for each in examples for at in (each.page, each.section)} == set()
    assert [
        (page, start)
        for page, start in NOT_RUN
        if not any(step.text.startswith(start) for step in steps_of(page))
    ] == []


@pytest.mark.parametrize(
    ("language", "text", "file", "complaint"),
    [
        ("sh", "goldsift queue list --al", None, "No such option"),
        ("sh", "goldsift queue list  # exit 1", None, "assert 0 == 1"),
        ("sh", "goldsift logs export --queue none | head", None, "assert 2 == 0"),
        ("sh", "no-such-program", None, "command not found"),
        ("sh", "echo https://example.invalid", None, "a stand-in"),
        ("python", "assert False, 'it ran'", None, "it ran"),
        ("json", "{}", None, "nothing reads"),
        ("", "goldsift init", None, "nothing reads"),
        ("csv", "a,b", "unused.csv", "nothing uses"),
    ],
)
def test_a_wrong_or_unread_example_fails(new_stage, language, text, file, complaint):
    step = replace(examples_in("README.md")[0], language=language, text=text, file=file)
    with pytest.raises(AssertionError, match=complaint):
        follow([step], new_stage, scenes={})
