"""Which version of a judge Agreement and Pass rate show."""

import pytest

from curation.workspace.judges import export_verdicts
from tests.agreement.scenes import draw_by_verdict, judge_says, judged_queue


@pytest.fixture
def people(context):
    return judged_queue(context, test=(20, 0, 0, 12))


def shown(goldsift, *options):
    asked = ("--queue", "q", "--question", "task", "--json", *options)
    [judge] = goldsift("agreement", *asked).json["questions"]["task"]["judges"]
    rate = goldsift("rate", *asked).json["questions"]["task"]
    assert (rate["judge_version"], rate["judge_versions"]) == (judge["version"], judge["versions"])
    return judge["version"], judge["n"]


def test_a_failed_run_of_a_new_version_hides_nothing(context, goldsift, people):
    judge_says(context, "q", dict.fromkeys(list(people)[:5], "error"), digest="two")
    assert shown(goldsift) == (1, 32)
    assert len(export_verdicts(context, queue="q")) == 32
    judge_says(context, "q", dict(list(people.items())[:9]), digest="two")
    assert shown(goldsift) == (1, 32)
    assert shown(goldsift, "--version", 2) == (2, 9)


def test_a_draw_by_verdict_goes_by_the_version_shown(context, people):
    judge_says(context, "q", {"q0": "error"}, digest="two")
    assert {each.stratum for each in draw_by_verdict(context, "q", 10, people)} == {"pass", "fail"}


def test_a_finished_run_takes_over_and_the_earlier_can_be_chosen(context, goldsift, people):
    judge_says(context, "q", people | {"q0": "error"}, digest="two")
    assert shown(goldsift) == (2, 31)
    assert shown(goldsift, "--judge", "JUDGE", "--version", 1) == (1, 32)
    for command in ("agreement", "rate"):
        assert "judge, version 2" in goldsift(command, "--queue", "q").out


@pytest.mark.parametrize("command", ["agreement", "rate"])
def test_a_version_that_cannot_be_shown_is_refused(context, goldsift, people, command):
    judge_says(context, "q", {}, digest="two")
    assert "These have: 1" in goldsift(command, "--queue", "q", "--version", 2).err
    assert "no version 3" in goldsift(command, "--queue", "q", "--version", 3).err
    judge_says(context, "q", people, judge="other")
    assert "--judge" in goldsift(command, "--queue", "q", "--version", 1).err
