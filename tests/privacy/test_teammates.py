import pytest

from curation.golden.cases.pii_scan import PersonalDataFound
from curation.workspace.golden import comment
from curation.workspace.privacy import redact_again
from curation.workspace.review import open_item
from tests.builders import acting, label, make_queue
from tests.golden.steps import approved, case, proposed
from tests.privacy.quoting import all_rows

pytestmark = pytest.mark.databases


def test_teammates_names_stay_in_comments_and_other_names_go(context):
    make_queue(context)
    label(context, "Priya Raman", "c0")
    written = "Priya and @priya.raman know. So does Priya Lindqvist."
    kept = "Priya and @priya.raman know. So does <PERSON_1>."
    label(context, "ann", "c1", note=written, suggested_reply="Sorry, Priya.")
    comment(context, proposed(context, case()).id, written)
    for _ in range(2):
        own = open_item(acting(context, "ann"), "q", "c1").my_label
        assert (own.note, own.suggested_reply) == (kept, "Sorry, <PERSON_1>.")
        assert [row["text"] for row in all_rows(context)["proposal_comments"]] == [kept]
        redact_again(context, everything=True)


def test_a_case_may_name_a_teammate_only_in_what_comes_from_a_note(context):
    make_queue(context)
    label(context, "Priya", "c0")
    approved(context, case(description="Priya saw it fail."))
    with pytest.raises(PersonalDataFound):
        proposed(context, case("other", reference="Sorry, Priya."))
