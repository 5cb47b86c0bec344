from typing import get_args

import pytest

from curation.cli.review.categories import StageName
from curation.errors import BadInput, Conflict
from curation.model.label import Stage
from curation.review.note_clusters import cluster_notes
from curation.workspace.metrics import accept_suggestion, failure_report, suggest_categories
from curation.workspace.review import (
    create_category,
    edit_category,
    export_labels,
    list_categories,
    merge_categories,
    open_review_session,
    set_retired,
)
from tests.builders import label, make_queue

pytestmark = pytest.mark.databases

FACT, RULE, LEAK = "Made-up fact", "Broke a rule", "Leaked data"
CURRENCY = [
    "Quoted the price in the wrong currency",
    "wrong currency, euros instead of dollars",
    "The curency of the price is wrong",
    "Price given in another currency",
]
CONFIRMING = [
    "Cancelled the booking without confirmation",
    "did not ask to confirm before cancelling",
    "No confirmation before it cancelled",
]
STRAYS = ["far too long", "answered in French", "<EMAIL_1>", "???"]


def labelled(context, *fields):
    make_queue(context, conversations=len(fields))
    for number, each in enumerate(fields):
        label(context, "ann", f"c{number}", answers={"task": "no"}, **each)


def counts(context):
    return {each.name: each.labels for each in list_categories(context) if each.labels}


def test_renaming_keeps_the_labels_and_the_old_name_is_still_understood(context):
    make_queue(context)
    label(context, "ann", "c0", categories=[FACT])

    edit_category(context, FACT, new_name="Invented fact")
    label(context, "ann", "c1", categories=[FACT])

    assert counts(context) == {"Invented fact": 2}
    assert edit_category(context, FACT, new_name="invented Fact").name == "invented Fact"
    assert edit_category(context, FACT, new_name=FACT).name == FACT


def test_a_chain_of_merges_loses_no_label_and_counts_none_twice(context):
    labelled(context, {"categories": [FACT]}, {"categories": [FACT, RULE]}, {"categories": [LEAK]})

    merge_categories(context, FACT, into=RULE)
    merge_categories(context, RULE, into=LEAK)

    assert counts(context) == {LEAK: 3}
    with pytest.raises(BadInput, match="Both names"):
        merge_categories(context, LEAK, into=FACT)


def test_a_merged_categorys_name_changes_no_other_category(context):
    merge_categories(context, FACT, into=RULE)
    before = list_categories(context)

    for change in (
        lambda: set_retired(context, FACT, True),
        lambda: edit_category(context, FACT, description="Invented."),
        lambda: merge_categories(context, FACT, into=LEAK),
    ):
        with pytest.raises(Conflict, match=f"was merged into '{RULE}'"):
            change()

    assert list_categories(context) == before
    edit_category(context, RULE, new_name=FACT)
    assert set_retired(context, FACT, True).retired


def test_a_retired_category_leaves_the_card_and_stays_in_the_counts(context):
    labelled(context, {"categories": [FACT]})

    set_retired(context, FACT, True)

    assert FACT not in [each.name for each in open_review_session(context, "q").categories]
    assert [each.name for each in failure_report(context, "q").categories] == [FACT]


def test_two_categories_cannot_share_a_name(context):
    with pytest.raises(Conflict, match="Merge the two"):
        edit_category(context, FACT, new_name=RULE.upper())
    with pytest.raises(Conflict, match="already stands"):
        create_category(context, f" {FACT.lower()}")


def test_a_categorys_name_and_description_are_redacted(context):
    added = create_category(context, "Mailed jo@example.com", description="Ask jo@example.com")
    edited = edit_category(
        context, FACT, new_name="Told al@example.com", description="al@example.com"
    )
    assert "example.com" not in f"{added} {edited}"


def test_notes_on_one_failure_are_grouped_and_strays_are_not(context):
    notes = CURRENCY + STRAYS + CONFIRMING
    clusters = cluster_notes(notes, context.redactor.embedder)

    assert [{notes[n] for n in each} for each in clusters] == [{*CURRENCY}, {*CONFIRMING}]


def test_applying_a_suggestion_counts_its_labels_without_rewriting_them(context):
    labelled(context, *({"note": note} for note in CURRENCY + CONFIRMING))
    before = export_labels(context, "q")
    first, second = suggest_categories(context)

    accept_suggestion(context, first.id, "Wrong currency", apply=True)
    accept_suggestion(context, second.id, "Unconfirmed action")

    assert counts(context) == {"Wrong currency": 4}
    assert failure_report(context, "q").uncategorised == 3
    assert export_labels(context, "q") == before
    assert [each.id for each in suggest_categories(context)] == [second.id]


def test_a_suggestion_whose_notes_have_changed_is_refused(context):
    labelled(context, *({"note": note} for note in CURRENCY))
    [suggestion] = suggest_categories(context, "q")
    label(context, "ann", "c0")

    with pytest.raises(Conflict, match="suggestions again"):
        accept_suggestion(context, suggestion.id, "Wrong currency", queue_name="q", apply=True)


def test_categories_are_kept_from_the_terminal(context, goldsift):
    labelled(context, {"categories": [FACT]})
    for command in (
        ("add", "Too slow", "--stage", "tool"),
        ("merge", FACT, "--into", "Too slow"),
        ("rename", "too slow", "Slow tool"),
        ("retire", "Slow tool"),
    ):
        assert goldsift("category", *command).code == 0

    last = goldsift("category", "list", "--json").json["categories"][-1]

    assert (last["name"], last["stage"], last["labels"], last["retired"]) == (
        "Slow tool",
        "tool",
        1,
        True,
    )
    assert get_args(StageName) == get_args(Stage)
