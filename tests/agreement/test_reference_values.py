"""The command against figures that other packages computed from public labels."""

import csv
import json
from pathlib import Path

import pytest

PAIR_FIGURES = {
    "kappa": "kappa",
    "kappa_linear": "linear_kappa",
    "kappa_quadratic": "quadratic_kappa",
    "ac1": "ac1",
}
MTRAG = ("--scale", "1,2,3,4", "--passing", "3,4")


@pytest.fixture(scope="module")
def reference(corpus):
    return json.loads((corpus / "agreement/reference.json").read_text())


@pytest.fixture
def agreement(goldsift, corpus, monkeypatch):
    monkeypatch.chdir(corpus / "agreement")
    return lambda *options: goldsift("agreement", "--json", "--labels", *options).json["questions"]


def near(value):
    return value if value is None else pytest.approx(value, abs=1e-6)


def check_pair(found, expected):
    assert (found["n"], found["observed"]) == (expected["n"], near(expected["agreement"]))
    for theirs in PAIR_FIGURES.keys() & expected.keys():
        assert found[PAIR_FIGURES[theirs]]["value"] == near(expected[theirs])


def check_group(found, expected):
    assert (found["items"], found["answers"]) == (expected["items"], expected["ratings"])
    assert found["fleiss_items"] == expected["fleiss_items"]
    assert found["fleiss"]["value"] == near(expected["fleiss_kappa"])
    assert found["alpha_nominal"]["value"] == near(expected["alpha_nominal"])
    assert found["alpha"]["value"] == near(expected.get("alpha_ordinal", expected["alpha_nominal"]))
    if "alpha_interval" in expected:
        assert found["alpha_interval"]["value"] == near(expected["alpha_interval"])
    pairs = {f"{pair['a']}|{pair['b']}": pair for pair in found["pairs"]}
    for name, pair in expected.get("pairs", {}).items():
        check_pair(pairs[name], pair)


def check_judge(found, expected):
    assert (found["n"], found["accuracy"]["value"]) == (expected["n"], near(expected["agreement"]))
    for name in {"kappa", "tpr", "tnr"} & expected.keys():
        assert found[name]["value"] == near(expected[name])


def test_pandalms_reviewers_and_judges(agreement, reference):
    found = agreement("pandalm/humans.csv", "--verdicts", "pandalm/judges.csv")["better"]
    assert [round(pair["kappa"]["value"], 2) for pair in found["pairs"]] == [0.85, 0.88, 0.86]
    check_group(found, reference["pandalm"]["humans"]["better"])
    assert len(found["judges"]) == 2
    for judge in found["judges"]:
        expected = reference["pandalm"]["judge_vs_majority"][judge["judge"]]
        assert judge["errored"] == expected["unparseable"]
        check_judge(judge, expected["unparseable_dropped"])


def test_pandalms_judges_without_ties(agreement, reference, tmp_path):
    rows = list(csv.reader(Path("pandalm/humans.csv").read_text().splitlines()))
    votes = {}
    for item, _, _, answer in rows[1:]:
        votes.setdefault(item, []).append(answer)
    lines = [",".join(rows[0])]
    for item, answers in votes.items():
        most = max(answers, key=answers.count)
        lines.append(f"{item},team,better,{'cannot_tell' if most == 'tie' else most}")
    (tmp_path / "majority.csv").write_text("\n".join(lines))
    options = ("--verdicts", "pandalm/judges.csv", "--passing", "response1")
    first, second = agreement(tmp_path / "majority.csv", *options)["better"]["judges"]
    for judge in (first, second):
        expected = reference["pandalm"]["judge_vs_majority"][judge["judge"]]
        check_judge(judge, expected["no_ties_response1_positive"])


def test_mtrags_reviewers(agreement, reference):
    found = agreement("mtrag/humans.csv", *MTRAG)
    for key, expected in reference["mtrag"]["humans"].items():
        check_group(found[key], expected)


@pytest.mark.parametrize("threshold", [0.5, 0.7])
def test_mtrags_judge(agreement, reference, threshold):
    options = ("--verdicts", "mtrag/judges.csv", "--threshold", threshold, *MTRAG)
    found = agreement("mtrag/humans.csv", *options, "--question", "faithfulness")
    [judge] = found["faithfulness"]["judges"]
    name = f"ragas_faithfulness>={threshold} vs faithfulness"
    check_judge(judge, reference["mtrag"]["judge_vs_majority"][name])
    assert judge["ties"] == 1


def test_the_textbook_tables(agreement, reference):
    tables = {key: each for key, each in reference["textbook"].items() if "table_rows_A" in each}
    assert len(tables) == 9
    for key, expected in tables.items():
        scale = "1,2,3" if len(expected["table_rows_A"]) == 3 else "1,2"
        found = agreement("textbook/two_raters.csv", "--question", key, "--scale", scale)
        [pair] = found[key]["pairs"]
        assert pair["table"] == expected["table_rows_A"]
        check_pair(pair, expected["computed"])


def test_the_papers_of_fleiss_and_krippendorff(agreement, reference):
    textbook = reference["textbook"]
    check_group(
        agreement("textbook/fleiss_1971.csv")["diagnosis"], textbook["fleiss_1971"]["computed"]
    )
    found = agreement("textbook/krippendorff_2011.csv", "--scale", "1,2,3,4,5")["value"]
    alphas = [found[name]["value"] for name in ("alpha_nominal", "alpha", "alpha_interval")]
    expected = textbook["krippendorff_2011"]["computed"]
    assert alphas == [
        near(expected[f"alpha_{each}"]) for each in ("nominal", "ordinal", "interval")
    ]
