"""A colleague changes something while a page is open. A click does what it showed, or says why."""

import pytest

from curation.model.privacy import ErasureRequest
from curation.model.rubric import Rubric
from curation.workspace import access, golden, judges, privacy, queues, review
from curation.workspace.jobs import list_jobs
from curation.workspace.judges.versions import describe_judge
from curation.workspace.redaction import save_redaction_settings
from review_app.widgets import jobs
from tests.agreement.scenes import judge_says
from tests.builders import acting, conversation, label, make_queue
from tests.golden.screens import ann as ann
from tests.golden.steps import approved, case
from tests.jobs.steps import join_jobs
from tests.judging.model_server import model_server
from tests.workspace.test_resolving import grade, graded, team_answers

GONE = "is no longer among the choices. Choose again."
AGREE = "Replace their change"


@pytest.fixture
def run_form(context, ann, monkeypatch):
    """Ann has chosen `q`, and `newer` is the first of the list."""
    monkeypatch.setattr(jobs, "acting_context", lambda *_, **__: acting(context, "ann"))
    make_queue(context, "q", 1)
    make_queue(context, "newer", 1)
    with model_server() as server:
        judges.draft_judge(context, "j", question="task", model="m", base_url=server.url)
        yield ann.open("judges", tab="run").enter("Queue to judge", "q")
        join_jobs()


def judged_queues(context):
    return [job.about["queue"] for job in list_jobs(acting(context, "ann"))]


def failed(context, count=1, reply="It ships tomorrow."):
    make_queue(context, "q", [conversation(f"c{number}", reply) for number in range(count)])
    for number in range(count):
        label(context, "bob", f"c{number}", answers={"task": "no"})


def change_questions(context, change):
    old = review.get_rubric(context, "default")
    fields = old.model_dump(mode="json")
    new = Rubric.model_validate(fields | {"questions": change(fields["questions"])})
    review.save_rubric(context, new, replaces=old)


def test_a_run_follows_its_renamed_queue(context, run_form):
    queues.rename_queue(context, "q", "renamed")

    assert run_form.click("Run the judge")["Queue to judge"].value == "renamed"
    assert judged_queues(context) == ["renamed"]


def test_an_archived_queue_is_not_replaced_by_another(context, run_form):
    queues.archive_queue(context, "q")

    assert GONE in run_form.click("Run the judge").said
    assert GONE in run_form.click("Run the judge").said
    assert judged_queues(context) == []
    run_form.enter("Queue to judge", "newer").click("Run the judge")
    assert judged_queues(context) == ["newer"]


def test_a_version_that_the_page_did_not_show_is_not_run(context, run_form):
    file = judges.judge_file(context, "j")
    file.write_text(file.read_text().replace('model = "m"', 'model = "dearer"'))

    run_form.click("Run the judge")
    join_jobs()

    assert "has changed since this run" in run_form.redraw().said
    assert not any(describe_judge(context, "j").verdicts.values())


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_new_judge_answers_the_question_that_was_chosen(context, ann, is_removed):
    asked = ann.open("judges")["The question it answers"]
    tone = next(each for each in asked.options if each.startswith("tone:"))
    ann.enter(asked.label, tone).enter("Name", "j").enter("Model", "m")
    change_questions(
        context,
        lambda questions: [
            each | {"prompt": f"Now: {each['prompt']}"}
            for each in questions
            if not (is_removed and each["key"] == "tone")
        ],
    )

    ann.click("Draft the judge")

    drafted = [each.definition.question for each in judges.list_judges(context)]
    assert (drafted, GONE in ann.said) == (([], True) if is_removed else (["tone"], False))


def test_a_grader_that_is_gone_is_not_proposed_as_none(context, ann):
    approved(context, case())
    judges.draft_judge(context, "local", question="task", model="m")
    ann.open("golden", set="refunds", tab="rules").enter("Grader", "local, as it is now")
    ann.enter("Policy version", "2").enter("Why", "To grade.")
    judges.judge_file(context, "local").unlink()

    assert GONE in ann.click("Propose these rules").said
    assert golden.list_proposals(context) == []


def test_a_merged_categorys_dialog_keeps_its_text_and_changes_nothing(context, ann):
    mine, target = (review.create_category(context, name) for name in ("Rude", "Cold"))
    ann.open("categories").app.button(f"change:{mine.id}").click()
    ann.redraw()["When it fits"].set_value("It was short.")
    review.merge_categories(context, "Rude", "Cold")

    assert "'Rude' was merged into 'Cold'" in ann.click("Save").said
    assert ann["When it fits"].value == "It was short."
    (now,) = (each for each in review.list_categories(context) if each.id == target.id)
    assert now.description == ""


def test_what_is_typed_about_a_queue_outlives_its_renaming(context, ann):
    make_queue(context)
    ann.open("queues", manage="q")["Who may review,"].set_value("cy")
    queues.rename_queue(context, "q", "renamed")
    ann.click("Save reviewers")["New name"].set_value("mine")
    queues.rename_queue(context, "q", "again")
    ann.click("Rename")

    queue = queues.describe_queue(context, "q")
    assert (queue.reviewers, queue.name) == (("cy",), "mine")


def test_ticks_outlive_the_renaming_of_their_queue(context, ann):
    failed(context, 2)
    ann.open("propose", queue="q", set="refunds").click("Tick all").enter("Why", "Mine.")
    queues.rename_queue(context, "q", "renamed")

    ann.click("Propose 2 cases")

    assert [each.latest.reason for each in golden.list_proposals(context)] == ["Mine."]


@pytest.mark.parametrize(("screen", "box"), [("propose", "Queue"), ("categories", "Notes from")])
def test_an_earlier_name_in_an_address_leads_to_its_queue(context, ann, screen, box):
    make_queue(context)
    queues.rename_queue(context, "q", "renamed")
    queues.archive_queue(context, "q")

    assert ann.open(screen, queue="Q")[box].value == "renamed"


def test_saving_reviewers_replaces_a_colleagues_only_by_consent(context, ann):
    make_queue(context)
    ann.open("queues", manage="q")
    queues.limit_reviewers(context, "q", ["bob"])

    assert "may now be reviewed by bob" in ann.click("Save reviewers").said
    ann.click(AGREE)
    queues.limit_reviewers(context, "q", ["cy"])
    assert "Nothing was saved" in ann.click("Save reviewers").said
    assert queues.describe_queue(context, "q").reviewers == ("cy",)
    ann.click(AGREE).click("Save reviewers")
    assert queues.describe_queue(context, "q").reviewers == ()


def test_saving_a_role_does_not_undo_a_colleagues_demotion(context, ann):
    for name in ("lead", "bob"):
        access.add_account(context, name, "admin", "a long enough password")
    ann.open("people").app.button("change:bob").click()
    ann.redraw()
    access.change_role(context, "bob", "reviewer")

    assert "Nothing was saved" in ann.click("Save role").said
    assert {each.name: each.role for each in access.list_accounts(context)}["bob"] == "reviewer"


def test_saving_a_threshold_replaces_a_colleagues_only_by_consent(context, ann):
    make_queue(context, conversations=1)
    judge_says(context, "q", {"c0": "0.8"}, judge="j")
    ann.open("judges").enter("Threshold", 0.25)
    judges.set_threshold(context, "j", "task", 0.75)

    assert "Nothing was saved" in ann.click("Save").said
    assert describe_judge(context, "j").thresholds == {"task": 0.75}
    ann.click(AGREE).click("Save")
    assert describe_judge(context, "j").thresholds == {"task": 0.25}


def test_saving_redaction_settings_replaces_a_colleagues_only_by_consent(context, ann):
    ann.open("privacy", tab="redaction").enter("Always remove,", "Osprey")
    before = context.settings.redaction
    theirs = before.model_copy(update={"always_remove": ("Kestrel",)})
    save_redaction_settings(context, theirs, replacing=before)

    assert "Nothing was saved" in ann.click("Save the settings").said
    assert context.settings.redaction.always_remove == ("Kestrel",)
    ann.click(AGREE).click("Save the settings")
    assert context.settings.redaction.always_remove == ("Osprey",)
    assert "Osprey" not in str(ann.memory["drafts"]["redaction settings"]["data"])


def test_a_release_holds_no_case_that_was_approved_after_the_page_was_drawn(context, ann):
    approved(context, case())
    ann.open("golden", set="refunds")
    approved(context, case("unseen", input="Another question"))

    assert "Nothing was released" in ann.click("Release").said
    assert golden.describe_set(context, "refunds").releases == []
    assert "Released refunds v1, with 2 cases" in ann.click("Release").said


def test_accepting_in_bulk_takes_only_what_the_page_counted(context, ann):
    graded(context, "344", "34")
    ann.open("resolve", queue="q")
    grade(context, "cy", "c1", "3")

    assert "Nothing was accepted" in ann.click("Accept them all").said
    assert team_answers(context) == {}
    ann.click("Accept them all")
    assert team_answers(context) == {"c0": "4", "c1": "3"}


@pytest.mark.parametrize("is_erased", [False, True])
def test_a_draft_brings_back_nothing_that_was_removed_or_erased(context, ann, is_erased):
    failed(context, reply="Ask at the zorblat desk.")
    ann.open("propose", item="c0", queue="q").enter("A good reply", "The zorblat desk is shut.")
    assert "zorblat" in str(ann.memory)
    if is_erased:
        privacy.erase(context, ErasureRequest(conversation="c0"))
    else:
        privacy.confirm_mark(context, privacy.mark_personal(context, "c0", "zorblat"))

    ann.click("Propose")

    assert golden.list_proposals(context) == []
    if not is_erased:
        assert "This form starts afresh" in ann.said
        assert "zorblat" not in str(ann.memory) + ann["A good reply"].value
