import re
import subprocess
import sys

import pytest

from curation.cli.common.help import STAGES
from tests.manual.usage import commands

HEAVY = {"pandas", "numpy", "streamlit", "duckdb", "presidio_analyzer", "sklearn", "sqlalchemy"}


def test_help_loads_no_heavy_library():
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from curation.cli.main import main; main(['--help'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "init" in done.stdout
    assert set(done.stderr.split()) & (HEAVY | {"pydantic", "pyarrow"}) == set()


@pytest.mark.parametrize("order", [("OPTIONS", "init"), ("init", "OPTIONS")])
def test_shared_options_work_before_and_after_the_command(goldsift, tmp_path, order):
    words = {"OPTIONS": ["--workspace", tmp_path / "other", "--json"], "init": ["init"]}
    result = goldsift(*words[order[0]], *words[order[1]])
    assert result.json == {"workspace": str(tmp_path / "other"), "created": True}


def test_a_mistake_exits_with_2_and_no_traceback(goldsift, tmp_path):
    (tmp_path / "file").write_text("")
    result = goldsift("init", "--workspace", tmp_path / "file")
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("Error: ")


def test_a_blank_name_is_refused(goldsift):
    result = goldsift("init", "--as", " ")
    assert (result.code, "visible characters" in result.err) == (2, True)


def test_an_argument_that_is_not_text_is_refused(goldsift):
    result = goldsift("queue", "show", "\udcff")
    assert (result.code, "Argument 3 is not UTF-8" in result.err) == (2, True)


def test_help_lists_every_command_under_its_stage(goldsift):
    panels = [each.split("\n") for each in goldsift("--help").out.split("╭─ ")[3:]]
    listed = {
        title.strip("─╮ "): " ".join(re.findall(r"(?m)^│ (\S+)", "\n".join(rows)))
        for title, *rows in panels
    }
    assert list(listed.items()) == list(STAGES.items())
    assert set(" ".join(listed.values()).split()) == {words[0] for words in commands() if words}


def test_no_help_shows_a_flag_as_taking_a_value(goldsift):
    for words in commands():
        shown = goldsift(*words, "--help").out
        assert re.search(r"--help +Show this", shown), words
        assert not re.search(r"<(bool|str|list)", shown), words
