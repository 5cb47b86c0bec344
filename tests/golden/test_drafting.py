import json

import pytest

from curation.checks.running import outcome_of, run_checks
from curation.golden.case import Case
from curation.golden.cases.promotion import draft_checks
from curation.model.output import Output


def transfer(**arguments):
    function = {"name": "transfer", "arguments": json.dumps(arguments)}
    return {"role": "assistant", "content": "", "tool_calls": [{"id": "t", "function": function}]}


@pytest.mark.parametrize(("was_good", "outcome"), [(False, "fail"), (True, "pass")])
def test_a_drafted_check_on_a_call_holds_when_its_free_text_is_reworded(was_good, outcome):
    logged = transfer(team="billing", summary="The customer wants more than the policy allows.")
    case = Case(
        id="c1",
        input={"messages": [{"role": "user", "content": "I want more."}]},
        checks=[{"type": "no_refusal"}],
        observed=logged,
        reference=logged if was_good else None,
    )
    drafted = [check.as_json() for check in draft_checks(case, tool_call=None, remarks=[])]
    again = transfer(team="billing", summary="She is asking for a sum that is above our limit.")
    assert outcome_of(run_checks(case.changed(checks=drafted), Output.of_example(again))) == outcome
    assert drafted[0]["arguments"] == {"team": "billing"}
