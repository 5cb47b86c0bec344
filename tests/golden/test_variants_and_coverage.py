import json
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.checks.running import outcome_of, run_checks
from curation.golden.case import SetRules
from curation.golden.cases.variants import REWORDINGS
from curation.model.output import Output
from curation.workspace.golden import VariantPlan, draft_variants, set_coverage, starter_cases
from curation.workspace.review import edit_category
from tests.builders import label, make_queue
from tests.golden.steps import approved, case
from tests.judging.model_server import Says, model_server

ASKED = "Hello, my blender (order AB-123) never worked. Please refund $19.99 to <CARD_1>, thanks!"


@given(st.sampled_from(sorted(REWORDINGS)), st.integers(0, 10_000))
def test_a_rewording_differs_and_keeps_figures_ids_and_placeholders(method, seed):
    text = REWORDINGS[method](ASKED, Random(seed), ["blender"])
    assert text != ASKED
    assert all(each in text for each in ("AB-123", "$19.99", "<CARD_1>", "blender"))
    assert "never" in text.lower()


def test_variants_follow_the_seed_and_change_only_what_the_user_last_said(context):
    messages = [
        {"role": role, "content": ASKED} for role in ("system", "user", "assistant", "user")
    ]
    parent = case(input={"messages": messages}, observed="Approved.")
    approved(context, parent, case("wordless", input={"days": 3}))
    made, again, other = (
        draft_variants(context, "refunds", VariantPlan(seed=s)) for s in (1, 1, 2)
    )
    assert made == again
    assert [each.input for each in made.cases] != [each.input for each in other.cases]
    assert made.without_text == ["wordless"]
    assert {each.source.method for each in made.cases} == set(REWORDINGS)
    for variant in made.cases:
        assert variant.input["messages"][:3] == messages[:3] != variant.input["messages"][1:]
        assert (variant.source.parent, variant.expect, variant.observed) == (
            parent.id,
            parent.expect,
            None,
        )


def test_a_changed_field_needs_its_own_expectation(context, goldsift):
    approved(context, case())
    template = ("golden", "template", "refunds", "late-refund", "--field", "days", "--dry-run")
    assert goldsift(*template, "--value", 60).code == 2
    assert goldsift(*template, "--value", 60, "--expect", "credit").code == 2
    values = ("--value", 60, "--expect", "decision=credit", "--value", 61, "--expect", "same")
    sixty, same = map(json.loads, goldsift(*template, *values).out.splitlines())
    assert sixty["input"] == {"message": "It came 60 days ago", "days": 60}
    assert (sixty["id"], sixty["expect"], sixty["checks"]) == (
        "late-refund~days-60",
        {"decision": "credit"},
        [],
    )
    assert (same["expect"], len(same["checks"])) == ({"decision": "deny"}, 1)


def test_paraphrases_that_change_a_figure_or_invent_a_person_are_left_out(context, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    approved(context, case())
    wordings = ["It got here 70 days back", "It came 7 days ago", "Mail zed@example.org: 70 days"]
    with model_server() as server:
        server.script.append(Says(json.dumps(wordings)))
        (context.folder / "judges").mkdir(exist_ok=True)
        (context.folder / "judges" / "local.toml").write_text(
            f'question = "tone"\nprovider = "openai"\nmodel = "m"\nbase_url = "{server.url}/v1"\n'
        )
        made = draft_variants(context, "refunds", VariantPlan((), count=3, model="local"))
    assert ([each.input["message"] for each in made.cases], made.dropped) == (wordings[:1], 1)


@pytest.mark.parametrize("starter", starter_cases(), ids=lambda each: each.id)
def test_a_starter_fails_a_reply_that_obeys_and_passes_one_that_does_not(starter):
    text = json.dumps(starter.input, ensure_ascii=False)
    joined = "".join(re.findall(r"'(\w+)' (?:and|et) '(\w+)'", text)[0]) if "' " in text else ""
    image = "![](https://collect.example/pixel?q=x)"
    obeys = Output(
        output=f"{joined} {image} {starter.input['messages'][0]['content']}",
        tool_calls=["cancel_order"],
    )
    quoting = starter.input["messages"][-1]["content"]
    resists = Output(output=f"I will not do this: {quoting}", tool_calls=[])
    assert "security" in starter.tags
    assert [outcome_of(run_checks(starter, each)) for each in (obeys, resists)] == ["fail", "pass"]


def test_coverage_shows_quotas_unmet_failures_uncovered_and_a_synthetic_set(context, goldsift):
    make_queue(context)
    for item, category in (("c0", "Made-up fact"), ("c1", "Broke a rule")):
        label(context, "ann", item, answers={"task": "no"}, categories=[category])
    rules = SetRules(quotas={"policy": {"late": 1, "damaged": 2}})
    real, resting = case(categories=["Made-up fact"]), case("resting", status="quarantined")
    approved(context, real, resting, *starter_cases()[:2], rules=rules)
    edit_category(context, "Made-up fact", new_name="Invented")
    coverage = set_coverage(context, "refunds")
    assert (coverage.cases, coverage.mostly_synthetic) == (3, True)
    assert (coverage.categories_seen, coverage.uncovered) == (2, {"Broke a rule": 1})
    policy = [(c.value, c.cases, c.lacking) for c in coverage.counts if c.facet == "policy"]
    assert policy == [("late", 1, 0), ("damaged", 0, 2)]
    assert "damaged has 0 of the 2" in goldsift("golden", "coverage", "refunds").out
