import pytest

from curation.errors import Conflict
from curation.golden.cases.merging import merged
from curation.workspace.golden import ProposalRequest, approved_cases, revise
from tests.builders import acting
from tests.golden.steps import agreed, approved, case, proposed

A, B, C = ({"type": "contains", "value": word} for word in ("sorry", "sixty days", "receipt"))
CRITICAL_A, NEW_A, NEW_B = A | {"critical": True}, A | {"value": "sad"}, B | {"value": "sixty"}
QUARANTINED = {"status": "quarantined", "quarantine_reason": "Flaky."}


@pytest.mark.parametrize(
    ("mine", "theirs", "result", "clashes"),
    [
        ({"risk": "low"}, QUARANTINED, {"risk": "low"} | QUARANTINED, []),
        ({"risk": "low"}, {"risk": "high"}, {"risk": "low"}, ["risk"]),
        ({"status": "retired"}, QUARANTINED, {"status": "retired"}, ["status"]),
        (
            {"expect": {"n": True}},
            {"expect": {"n": 1, "m": 2}},
            {"expect": {"n": True, "m": 2}},
            [],
        ),
        ({"tags": []}, {"tags": ["policy:late", "b"]}, {"tags": ["b"]}, []),
        ({"categories": ["a", "b"]}, {"categories": ["b"]}, {"categories": ["b", "a"]}, []),
        ({"checks": [A, B, C]}, {"checks": [B]}, {"checks": [B, C]}, []),
        ({"checks": [A, B, C]}, {"checks": [C, A, B]}, {"checks": [C, A, B]}, []),
        ({"checks": [NEW_A, B]}, {"checks": [CRITICAL_A]}, {"checks": [CRITICAL_A | NEW_A]}, []),
        ({"checks": [NEW_B]}, {"checks": [CRITICAL_A, B]}, {"checks": [NEW_B]}, ["checks.1"]),
    ],
)
def test_only_my_own_changes_are_carried_over(mine, theirs, result, clashes):
    base = case(checks=[A, B], expect={"n": 1})

    found = merged(base, base.changed(**mine), base.changed(**theirs))

    assert (found.record.as_line(), found.clashes) == (base.changed(**result).as_line(), clashes)


def test_changes_that_cannot_both_hold_are_refused():
    base = case(reference="No.")
    with pytest.raises(Conflict, match="needs the case's reference"):
        merged(base, base.changed(checks=[{"type": "similarity"}]), base.changed(reference=None))


def test_giving_stale_cases_again_undoes_nothing_that_was_approved_meanwhile(context):
    approved(context, case())
    mine = [case(risk="high"), case("new", risk="high")]
    stale = proposed(context, *mine)
    approved(context, case(tags=["theirs"], **QUARANTINED), case("new", tags=["x"], **QUARANTINED))

    agreed(context, revise(acting(context, "alice"), stale.id, ProposalRequest("", mine)))

    assert [(c.risk, c.tags, c.quarantine_reason) for c in approved_cases(context, "refunds")] == [
        ("high", ("theirs",), "Flaky."),
        ("high", ("policy:late",), "Flaky."),
    ]
