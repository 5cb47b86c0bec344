"""What Home shows to whom."""

from unittest.mock import patch

import pytest
import sqlalchemy as sa
from streamlit.testing.v1 import AppTest

from curation.store.review.labels import exposures
from curation.workspace import golden, metrics, queues
from curation.workspace.privacy import mark_personal
from tests.builders import acting, conversation, label, make_queue


def app():
    import streamlit as st

    from review_app.navigation import pages_for
    from review_app.widgets.page import current_context

    st.navigation(list(pages_for(current_context().actor).values())).run()


def home(context):
    with patch("review_app.widgets.page.current_context", return_value=context):
        screen = AppTest.from_function(app, default_timeout=120).run()
    assert not screen.exception
    links = [each.proto for each in screen.get("page_link")]
    said = " ".join(each.value for each in (*screen.header, *screen.markdown, *screen.caption))
    return {each.label: f"{each.page}?{each.query_string}".rstrip("?") for each in links}, said


@pytest.fixture
def disputed(context):
    make_queue(context, conversations=2, reviews=2)
    for reviewer, answer in (("ann", "yes"), ("ben", "no")):
        label(context, reviewer, "c0", answers={"task": answer})
        label(context, reviewer, "c1")
    make_queue(context, "next", [conversation("n0")])


def test_an_empty_workspace_leads_to_its_first_label(context):
    links, said = home(context)
    assert (links, "Three steps" in said) == ({"Add logs and make a queue": "add-logs"}, True)

    make_queue(context)
    links, said = home(context)
    assert (links, said.count("Done")) == ({"Review 3 items in q": "review?queue=q"}, 2)

    label(context, "lead", "c0")
    assert "Three steps" not in home(context)[1]


def test_a_curator_is_shown_what_waits_and_the_rate_and_stays_blind(context, disputed):
    [draft] = golden.draft_cases(context, ["c1"], "q")
    request = golden.ProposalRequest("It matters.", [draft.case])
    for author, name in (("ann", "theirs"), ("cy", "own")):
        golden.propose(acting(context, author), name, request)
    mark_personal(context, "n0", "tomorrow")

    links, said = home(acting(context, "cy", role="curator"))

    assert links == {
        "Review 1 item in next": "review?queue=next",
        "Resolve the disagreements on 1 item in q": "resolve?queue=q",
        "Decide on 1 proposal": "inbox",
        "Decide on 1 mark of personal text": "privacy",
        "More on q": "pass-rate?queue=q",
    }
    assert "would pass, of the 2 conversations" in said
    with context.database.reading() as tx:
        assert tx.scalar(sa.select(exposures.c.person).filter_by(person="cy")) is None


def test_a_reviewer_is_shown_only_their_items(context, disputed):
    links, said = home(acting(context, "dee", role="reviewer"))

    assert (list(links), said) == (["Review 1 item in next"], "Waiting for you")


def test_the_rate_of_a_queue_is_held_back_from_who_may_still_review_after_others(context, disputed):
    make_queue(context, "shared", [conversation("s0")], reviews=2)
    label(context, "ann", "s0", "shared", answers={"task": "no"})

    assert metrics.latest_rates(context).queue == "q"
    assert metrics.latest_rates(acting(context, "ann")).queue == "shared"
    queues.archive_queue(context, "q")
    assert metrics.latest_rates(context) is None


def test_an_item_that_nobody_can_review_is_on_home(context):
    make_queue(context, conversations=1, reviewers=("ann",))
    label(context, "ann", "c0", status="skipped")

    links, said = home(context)

    assert (links["Open q"], "1 item lacks a review" in said) == ("queues?manage=q", True)


def test_an_admin_who_works_alone_can_allow_self_approval_in_the_app(context, disputed):
    [draft] = golden.draft_cases(context, ["c1"], "q")
    golden.propose(context, "own", golden.ProposalRequest("It matters.", [draft.case]))

    golden.set_self_approval(context, True)
    assert golden.count_for_approval(context) == 1
    golden.set_self_approval(context, False)
    assert golden.count_for_approval(context) == 0
