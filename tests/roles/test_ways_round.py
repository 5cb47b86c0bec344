"""What a role must not get by way of a use case that it may call."""

import pytest

from curation.errors import NotAllowed
from curation.model.queue import QueuePlan
from curation.model.sampling import SamplePlan, Size
from curation.workspace.access import bearer_of, create_token, revoke_token
from curation.workspace.golden import approve
from curation.workspace.judges import draft_judge
from curation.workspace.queues import create_queue, list_queues
from tests.builders import acting, make_queue
from tests.golden.steps import case, proposed

JUDGE = {"question": "task", "model": "m"}


@pytest.fixture
def curator(context):
    return acting(context, "cy", role="curator", signed_in=True)


def token_of(maker, name):
    return bearer_of(maker, create_token(maker, name, "admin"))


def test_a_token_and_whoever_made_it_are_one_person_to_an_approval(context):
    first = token_of(context, "first")
    second = token_of(first, "second")
    by_hand, by_token = (proposed(context, case(n), by=n) for n in ("LEAD", "first (token)"))
    revoke_token(context, "first")

    for approver, proposal in ((second, by_hand), (context, by_token), (second, by_token)):
        with pytest.raises(NotAllowed, match="a token counts as whoever made it"):
            approve(approver, proposal.id)

    assert approve(token_of(acting(context, "bob"), "bobs"), by_token.id).status == "approved"


def test_approving_through_ones_own_token_is_marked_as_self_approval(context):
    (context.folder / "goldsift.toml").write_text("[golden]\nself_approval = true\n")
    proposal = proposed(context, case(), by="lead")

    assert approve(token_of(context, "ci"), proposal.id).decision.self_approved


@pytest.mark.parametrize("spelling", ["ALICE", " alice ", "\uff41lice"])
def test_another_spelling_is_no_second_person(context, spelling):
    with pytest.raises(NotAllowed, match="someone else must approve"):
        approve(acting(context, spelling), proposed(context, case(), by="alice").id)


@pytest.mark.parametrize(
    "reach",
    [
        {"base_url": "http://127.0.0.1:9/v1"},
        {"api_key_env": "GOLDSIFT_DATABASE_URL"},
        {"provider": "python", "function": "judges:grounded"},
    ],
)
def test_only_an_admin_gives_a_judge_a_new_server_a_secret_or_code(context, curator, reach):
    with pytest.raises(NotAllowed, match="Only an admin"):
        draft_judge(curator, "mine", **JUDGE, **reach)

    assert draft_judge(context, "mine", **JUDGE, **reach).version == 1


def test_a_curator_may_use_a_server_that_an_admin_has_named(context, curator):
    draft_judge(context, "first", **JUDGE, base_url="http://127.0.0.1:9/v1", api_key_env="KEY")

    second = draft_judge(curator, "second", **JUDGE, base_url="http://127.0.0.1:9/v1/")

    assert "api_key_env" not in second.definition


def test_a_curator_cannot_have_a_file_of_the_server_read_as_a_rubric(context, curator):
    file = str(context.folder / "goldsift.toml")

    with pytest.raises(NotAllowed, match="by its path"):
        draft_judge(curator, "mine", **JUDGE, rubric=file)
    with pytest.raises(NotAllowed, match="by its path"):
        create_queue(curator, QueuePlan(name="q", rubric=file), SamplePlan(size=Size.parse(1)))


def test_a_reviewer_is_not_told_of_queues_that_are_for_others(context, curator):
    make_queue(context, "open")
    make_queue(context, "theirs", reviewers=("ann",))

    assert [q.name for q in list_queues(acting(context, "rae", role="reviewer"))] == ["open"]
    assert [q.name for q in list_queues(curator)] == ["theirs", "open"]
