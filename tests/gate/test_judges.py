import json
import sys
from types import SimpleNamespace

import pytest

from curation import load_release
from curation.gate.selection import Selection
from curation.golden.releases.manifest import PinnedJudge
from curation.judging.clients.python_function import PythonClient
from curation.judging.definition import PreparedJudge
from curation.judging.replies import Reply
from curation.judging.source_code import code_digest
from tests.agreement.scenes import people_say
from tests.builders import conversation, make_queue
from tests.gate.scenes import case, gated, jsonl, lines, unsealed
from tests.golden.steps import released
from tests.judging.model_server import Says, model_server

ALLOWED = {"judge_modules": ("tone_judge",)}
ORDINALS = ("The first one.", "The second one.")


@pytest.fixture
def judge(monkeypatch, tmp_path):
    """A judge on a scale of 1 to 3, which gives its `answer` and notes what it was `shown`."""

    def rate(given):
        module.shown.append(json.dumps(given))
        return {"answer": module.answer, "model": "judge-1"}

    (file := tmp_path / "tone_judge.py").write_text("def rate(given): ...")
    module = SimpleNamespace(rate=rate, answer="1", shown=[], __file__=str(file))
    monkeypatch.setitem(sys.modules, "tone_judge", module)
    return module


def judged(*, trusted, version="v1", has_code=True, answered_by="judge-1", **fields):
    definition = {
        "provider": "python",
        "model": "rules",
        "function": "tone_judge:rate",
        "code": code_digest("tone_judge:rate") if has_code else None,
        "question": "tone",
    }
    scale = {"kind": "scale", "options": ["1", "2", "3"], "passing": ["2", "3"]}
    prepared = PreparedJudge(
        name="tone",
        version=version,
        definition=definition,
        question={"key": "tone", "prompt": "Is it kind?"} | scale,
        scope="last_reply",
        answered_by=answered_by,
    )
    pinned = PinnedJudge(
        name="tone",
        version=version,
        trusted=trusted,
        standing="trusted" if trusted else "not_trusted",
        definition=prepared.model_dump(mode="json"),
    )
    check = {"type": "judge", "judge": "tone", "version": version}
    return unsealed([case("c0", checks=[check], **fields)], judges=[pinned])


@pytest.mark.parametrize(
    ("trusted", "answer", "outcome", "scores"),
    [
        (True, "1", "regression", [0]),
        (True, "2", "pass", [0.5]),
        (True, "not_applicable", "cannot_tell", []),
        (True, "cannot_tell", "cannot_tell", []),
        (True, "gibberish", "cannot_tell", []),
        (False, "1", "pass", [0]),
        (False, "gibberish", "pass", []),
    ],
)
def test_only_a_trusted_judge_decides(judge, trusted, answer, outcome, scores):
    judge.answer = answer
    run = gated("P", judged(trusted=trusted), plan=ALLOWED)
    assert (run.outcome, [each.rate.value for each in run.scores]) == (outcome, scores)
    assert [each.advisory for each in run.cases[0].failures] == [not trusted] * (answer == "1")


@pytest.mark.parametrize(
    ("pinned", "words"),
    [({"has_code": False}, "does not record the code"), ({"answered_by": "judge-0"}, "as judge-0")],
)
def test_trust_is_not_carried_to_other_code_or_another_model(judge, pinned, words):
    judge.answer = "3"
    run = gated("P", judged(trusted=True, **pinned), plan=ALLOWED)
    assert (run.outcome, words in run.cases[0].why) == ("cannot_tell", True)
    assert gated("P", judged(trusted=False, **pinned), plan=ALLOWED).scores[0].rate.value == 1


@pytest.mark.parametrize(
    ("answers", "expect", "statuses"),
    [
        (["not_applicable", "3"], {"decision": "deny"}, ["passed", "passed"]),
        (["not_applicable", "3"], None, ["errored", "passed"]),
        (["not_applicable"] * 2, {"decision": "deny"}, ["errored", "errored"]),
    ],
)
def test_a_shared_judge_may_not_apply_to_a_case_that_something_else_passed(
    judge, answers, expect, statuses
):
    judge.rate = lambda given: answers["second" in json.dumps(given["conversation"])]
    one = judged(trusted=True, answered_by="rules")
    cases = [case(f"c{n}", input=text, checks=[]) for n, text in enumerate(ORDINALS)]
    cases = [each.model_copy(update={"expect": expect}) for each in cases]
    release = unsealed(cases, judges=one.manifest.judges, shared=one.cases[0].checks)
    run = gated("P P", release, plan=ALLOWED)
    assert [each.status for each in sorted(run.cases, key=lambda each: each.id)] == statuses


def test_a_reply_that_names_no_model_is_not_the_trusted_model_s(judge, monkeypatch):
    monkeypatch.setattr(PythonClient, "ask", lambda self, request: Reply("", answer="3"))
    run = gated("P", judged(trusted=True), plan=ALLOWED)
    assert (run.outcome, "without a name" in run.cases[0].why) == ("cannot_tell", True)


def test_a_judge_is_shown_only_redacted_text(judge):
    output = {"id": "c0", "output": "Write to adaeze.okonkwo@example.com."}
    gated([output], judged(trusted=False), plan=ALLOWED)
    assert ("<EMAIL_1>" in judge.shown[0], "okonkwo" in judge.shown[0]) == (True, False)


def test_a_release_cannot_make_the_gate_run_code(judge):
    run = gated("P", judged(trusted=True))
    assert (run.outcome, judge.shown) == ("cannot_tell", [])
    assert "--allow-module" in run.cases[0].why


def test_a_case_with_only_an_advisory_judge_neither_passes_nor_fails(judge):
    run = gated("P", judged(trusted=False, expect=None), plan=ALLOWED)
    assert (run.outcome, run.unscored, run.errored) == ("cannot_tell", 1, 0)


def test_a_case_that_nothing_tested_keeps_the_others_from_a_pass(judge):
    untested = judged(trusted=False, expect=None)
    release = unsealed([*untested.cases, case("c1")], judges=untested.manifest.judges)
    assert gated("P P", release, plan=ALLOWED).outcome == "cannot_tell"
    assert gated("P P", release, selection=Selection(deterministic=True)).outcome == "pass"


def test_a_quick_baseline_excuses_no_fail_by_a_judge(judge):
    release = judged(trusted=True)
    quick = gated("P", release, selection=Selection(deterministic=True))
    assert gated("P", release, plan=ALLOWED, baseline=quick).outcome == "regression"
    judge.answer = "3"
    assert gated("P", release, plan=ALLOWED, baseline=quick).outcome == "pass"


def test_a_quick_run_asks_no_judge_and_compares_with_a_full_baseline(judge):
    release, quick = judged(trusted=True), Selection(deterministic=True)
    nightly = gated("P", release, plan=ALLOWED)
    runs = [gated(each, release, selection=quick, baseline=nightly) for each in "PF"]
    assert ([each.outcome for each in runs], len(judge.shown)) == (["pass", "regression"], 1)


def test_a_new_judge_version_is_named_and_an_advisory_one_still_compares(judge):
    before = gated("P", judged(trusted=False), plan=ALLOWED)
    found = gated("P", judged(trusted=False, version="v2"), plan=ALLOWED, baseline=before).baseline
    assert (found.compared, [each.what for each in found.differences]) == (1, ["judge tone"])


def test_a_released_judge_runs_from_the_manifest_and_names_its_model(context, goldsift, tmp_path):
    with model_server() as server:
        server.script = [Says('{"reason": "Curt.", "answer": "no"}')]
        (context.folder / "judges").mkdir(exist_ok=True)
        (file := context.folder / "judges" / "kind.toml").write_text(
            f'question = "tone"\nprovider = "openai"\nmodel = "m1"\nbase_url = "{server.url}/v1"'
        )
        folder = released(context, case("c0", checks=[{"type": "judge", "judge": "kind"}]))
        file.unlink()
        outputs = jsonl(tmp_path / "outputs.jsonl", lines("P"))
        run = goldsift("gate", folder, "--outputs", outputs, "--json").json
    assert (run["outcome"], run["judges"][0]["models"]) == ("pass", ["served-2026-01-01"])
    [failure] = run["cases"][0]["failures"]
    assert (failure["got"], failure["advisory"]) == ("the judge answered no", True)


def test_a_judge_decides_once_people_have_borne_it_out_and_the_set_is_released_again(
    context, goldsift, judge, tmp_path
):
    judge.rate = lambda given: {"answer": "no" if "Go away" in json.dumps(given) else "yes"}
    (context.folder / "judges").mkdir(exist_ok=True)
    (context.folder / "judges" / "kind.toml").write_text(
        'question = "task"\nprovider = "python"\nmodel = "rules"\nfunction = "tone_judge:rate"'
    )
    allowed = ("--allow-module", "tone_judge")
    outputs = jsonl(tmp_path / "outputs.jsonl", [{"id": "c0", "output": "Go away."}])
    checks = [{"type": "judge", "judge": "kind"}, {"type": "length", "min": 1}]
    untested = released(context, case("c0", expect=None, checks=checks))

    truth = {f"log{n}": "no" if n % 2 else "yes" for n in range(30)}
    logs = [conversation(each, "Go away." if truth[each] == "no" else "Soon.") for each in truth]
    make_queue(context, conversations=logs)
    people_say(context, "q", truth)
    assert goldsift("judge", "run", "kind", "--queue", "q", *allowed).code == 0
    borne_out = goldsift("golden", "release", load_release(untested).name, "--json").json["path"]

    runs = [
        goldsift("gate", each, "--outputs", outputs, *allowed) for each in (untested, borne_out)
    ]
    assert [run.code for run in runs] == [0, 1]
