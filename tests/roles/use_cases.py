"""Every use case: the least role that may call it, a call that works, and what that call leaves."""

from collections.abc import Callable
from typing import NamedTuple

from curation.gate.function_target import FunctionTarget
from curation.gate.running import Live, RunPlan
from curation.golden.loading import load_release
from curation.logs.options import ReadOptions
from curation.model.accounts import Link
from curation.model.answers import AnswerRow
from curation.model.audit import TrailFilter
from curation.model.browsing import Search
from curation.model.desk import HandRequest
from curation.model.failures import Failure
from curation.model.label import Submission
from curation.model.privacy import ErasureRequest
from curation.model.queue import QueuePlan
from curation.model.redaction_settings import RedactionSettings
from curation.model.resolving import Ruling
from curation.model.sampling import DrawPlan, Size
from curation.workspace.accounts import list_accounts
from curation.workspace.case_variants import VariantPlan
from curation.workspace.deciding import approve
from curation.workspace.golden_sets import list_proposals
from curation.workspace.judges import describe_judge
from curation.workspace.logged_answers import LoggedAnswers
from curation.workspace.proposing import Wanted
from curation.workspace.rubrics import get_rubric
from curation.workspace.suggestions import suggest_categories
from curation.workspace.traffic import TrafficView
from tests.builders import ALL_YES, conversation
from tests.golden.steps import case
from tests.roles import scene
from tests.signed_in import PASSWORD


class Use(NamedTuple):
    """`trail` lists the actions that the call adds to the audit trail."""

    arguments: Callable
    trail: str = ""
    exposes: bool = False


def call(*arguments, trail="", exposes=False, **named):
    """An argument that is a lambda is worked out from the workspace, as an admin."""

    def given(admin):
        def value(each):
            return each(admin) if getattr(each, "__name__", "") == "<lambda>" else each

        return [*map(value, arguments)], {name: value(each) for name, each in named.items()}

    return Use(given, trail, exposes)


def _without_item(text):
    return text.replace("see item c0", "<REDACTED_1>")


def _release(admin):
    return admin.folder / "releases" / "refunds" / "v2"


WHY, CASES, SET = Wanted("The policy changed."), [case("new")], "refunds"
NEW, DRAW = QueuePlan(name="new"), DrawPlan(size=Size.parse(1), seed=1)
ROWS = [AnswerRow(item_id="c0", rater="cy", question="tone", answer="no")]
LABEL = Submission(conversation_id="c0", submission_id="the-first", answers=ALL_YES)
ERASURE, SOMEONE = ErasureRequest(conversation="c0"), scene.person_in("reporter")
FLAG = "flag.raised queue.created"
TRIAL = RedactionSettings(always_remove=("Falcon",))

REPORTER = {
    "attempts.count_flag": call(),
    "flags.flag_conversation": call(conversation("new").as_json(), "Wrong.", trail=FLAG),
    "flags.flag_file": call(scene.log_file(), "Wrong.", ReadOptions(), trail=FLAG),
    "flags.flag_stored": call("c0", "Wrong.", trail=FLAG),
    "passwords.change_own_password": call(
        PASSWORD,
        "quite another long one",
        scene.BROWSER,
        trail="account.password_changed sign_in.succeeded",
    ),
    "passwords.own_account": call(),
    "rubrics.get_rubric": call("default"),
}

REVIEWER = {
    "desk.desks_with_work": call(),
    "desk.earlier_items": call("q"),
    "desk.open_desk": call("q"),
    "desk.open_item": call("open", "c0"),
    "desk.queue_names": call(),
    "desk.release_items": call("open"),
    "hand.refill_hand": call("open", HandRequest()),
    "labelling.submit_label": call("open", LABEL, trail="label.answered"),
    "marks.mark_personal": call("c0", "ships", queue="open", trail="mark.made"),
    "queues.list_queues": call(),
    "rubrics.list_rubrics": call(),
    "rubrics.rubric_names": call(),
    "rubrics.rubric_versions_of": call("rag"),
}

CURATOR = {
    "accounts.simulated_names": call(),
    "agreement.conversations_in_cell": call("q", "task", ("no", "no"), exposes=True),
    "agreement.queue_agreement": call("q", question="task", trail="judge.looked"),
    "browsing.metadata_choices": call(),
    "browsing.open_conversation": call("c0"),
    "browsing.reveal_answers": call("c0", exposes=True),
    "browsing.search_conversations": call(Search()),
    "browsing.summarise_stored": call(),
    "calibration.calibrate": call("j", trail="judge.looked"),
    "calibration.judge_standing": call(
        "j", lambda admin: describe_judge(admin, "j").current.digest
    ),
    "calibration.questions_of": call("j"),
    "case_coverage.set_coverage": call(SET),
    "case_edits.propose_migration": call(SET, CASES, WHY, trail="proposal.written"),
    "case_edits.propose_revert": call(SET, 1, WHY, trail="proposal.written"),
    "case_edits.propose_status": call(SET, ["from-c0"], "retired", WHY, trail="proposal.written"),
    "case_edits.standing_cases": call(SET),
    "case_erasure.remove_from_golden": call(_without_item),
    "case_variants.draft_variants": call(SET, VariantPlan(), exposes=True),
    "categories.category_names": call(),
    "categories.create_category": call("Too long", trail="category.added"),
    "categories.edit_category": call(
        "Slow tool", new_name="Slow call", stage="tool", trail="category.edited category.renamed"
    ),
    "categories.list_categories": call(),
    "categories.merge_categories": call("Slow search", "Slow tool", trail="category.merged"),
    "categories.set_retired": call("Slow tool", True, trail="category.retired"),
    "deciding.approve": call("p4", trail="proposal.approved"),
    "deciding.comment": call("p4", "Why so?", trail="proposal.commented"),
    "deciding.reject": call("p4", "Not so.", trail="proposal.rejected"),
    "deciding.withdraw": call("p3", trail="proposal.withdrawn"),
    "drawing.create_queue": call(NEW, DRAW, scene.logs(), trail="queue.created queue.drawn"),
    "drawing.recipe_of": call("drawn"),
    "drawing.top_up_queue": call("drawn", size=Size.parse(2), trail="queue.drawn"),
    "erasure.erasure_log": call(),
    "exporting_logs.export_logs": call("q", trail="export.conversations"),
    "failures.failure_examples": call("q", Failure(kind="question", name="task"), exposes=True),
    "failures.failure_report": call("q"),
    "golden_sets.approved_cases": call(SET, exposes=True),
    "golden_sets.case_history": call(SET, "from-c0", exposes=True),
    "golden_sets.cases_proposed_in": call(lambda admin: list_proposals(admin)[-1]),
    "golden_sets.compare_releases": call(SET, 1, 2, shown=5, exposes=True),
    "golden_sets.describe_set": call(SET),
    "golden_sets.find_cases": call(SET),
    "golden_sets.list_proposals": call(),
    "golden_sets.list_sets": call(),
    "golden_sets.proposals_numbered": call([1]),
    "golden_sets.proposed_case": call("p4", "from-c1", exposes=True),
    "golden_sets.set_names": call(),
    "golden_sets.show_proposal": call("p4", exposes=True),
    "golden_sets.taken_ids": call(SET, ["mine"]),
    "importing.import_logs": call(scene.logs(), trail="import.finished import.started"),
    "judge_files.add_judge_example": call("local", "c0", trail="judge.versioned", exposes=True),
    "judge_files.draft_judge": call("new", question="task", model="m", trail="judge.versioned"),
    "judge_files.judge_addresses": call(),
    "judge_files.judge_file": call("local"),
    "judge_pins.pin_judge": call("local"),
    "judge_runs.run_judge": call("local", "drawn", trail="judge.run"),
    "judge_tuning.compare_versions": call("j", 1, 2),
    "judge_tuning.dev_disagreements": call("j", exposes=True),
    "judges.describe_judge": call("j"),
    "judges.list_judges": call(),
    "judges.set_threshold": call("j", "task", 0.5, trail="judge.threshold_set"),
    "judges.show_judge": call("local"),
    "label_tables.export_labels": call("q", trail="export.labels", exposes=True),
    "label_tables.import_label_rows": call("open", ROWS, trail="label.imported"),
    "label_tables.import_labels": call("open", scene.answers_file("cy"), trail="label.imported"),
    "logged_answers.expect_answers": call(verdicts=True, queue="q"),
    "logged_answers.import_answers": call(
        LoggedAnswers(False, "open", labels=ROWS), trail="label.imported"
    ),
    "marks.confirm_mark": call(1, trail="mark.confirmed"),
    "marks.dismiss_mark": call(1, trail="mark.dismissed"),
    "marks.pending_marks": call(),
    "marks.reach_of_mark": call(1),
    "outcomes.reviewed_queue_names": call(),
    "pass_rates.queue_rates": call("q"),
    "practice.create_practice_queue": call("new", "q", 1, trail="queue.created"),
    "practice.practice_scores": call("practice"),
    "promoting.candidates_in": call("q", exposes=True),
    "promoting.draft_cases": call(["c2"], exposes=True),
    "promoting.duplicates_among": call(SET, CASES),
    "promoting.scan_cases": call(CASES),
    "promoting.trial_warnings": call(SET, CASES),
    "promoting.try_cases": call(SET, CASES),
    "proposing.propose": call(SET, Wanted("New.", CASES), trail="proposal.written"),
    "proposing.revise": call("p3", Wanted("More.", CASES), trail="proposal.revised"),
    "queues.close_queue": call("open", trail="queue.closed"),
    "queues.describe_queue": call("q"),
    "queues.limit_reviewers": call("open", ["ann", "bob"], trail="queue.reviewers_named"),
    "queues.reopen_queue": call("closed", trail="queue.reopened"),
    "redaction_settings.settings_in_use": call(),
    "release_downloads.download_export": call(
        SET, 2, "csv", ".csv", trail="export.release", exposes=True
    ),
    "release_downloads.download_release": call(SET, 2, trail="export.release", exposes=True),
    "release_downloads.preview_export": call(SET, 2, "csv", ".csv"),
    "release_downloads.release_problems": call(SET, 2),
    "releasing.release": call(lambda admin: approve(admin, "p4").set.name, trail="release.made"),
    "replaying.replay_queue": call(
        "drawn",
        lambda admin: load_release(_release(admin)),
        Live(FunctionTarget("json:dumps")),
        RunPlan(),
        trail="export.conversations",
    ),
    "resolving.accept_same_side": call("scores", trail="resolution.decided"),
    "resolving.decide": call(
        "q",
        Ruling(conversation_id="c1", answers={"tone": "no"}, reason="Curt."),
        trail="resolution.decided",
        exposes=True,
    ),
    "resolving.export_resolutions": call("q", trail="export.resolutions", exposes=True),
    "resolving.open_for_resolving": call("q", "c1", exposes=True),
    "resolving.resolving_status": call("q"),
    "rubrics.declare_corrections": call(
        "rag", lambda admin: [get_rubric(admin, "rag").questions[0].key], trail="rubric.corrected"
    ),
    "rubrics.preview_changes": call(*[lambda admin: get_rubric(admin, "rag")] * 2),
    "rubrics.save_rubric": call(
        lambda admin: get_rubric(admin, "rag").model_copy(update={"name": "new"}),
        replaces=None,
        trail="rubric.versioned",
    ),
    "run_review.queue_failures": call(2, NEW, trail="queue.created queue.drawn"),
    "runs.add_runs": call(
        lambda admin: [scene.gate_report(_release(admin), scene.NOW)], trail="release.run_added"
    ),
    "runs.compare_runs": call(1, 2),
    "runs.list_runs": call(),
    "runs.run_report": call(2),
    "suggestions.accept_suggestion": call(
        lambda admin: suggest_categories(admin)[0].id,
        "Wrong currency",
        apply=True,
        trail="category.added category.applied",
    ),
    "suggestions.suggest_categories": call(exposes=True),
    "traffic.record_traffic": call(scene.logs(), trail="import.traffic"),
    "traffic.traffic_so_far": call(TrafficView()),
    "verdicts.export_verdicts": call(queue="q", trail="export.verdicts", exposes=True),
    "verdicts.import_verdict_rows": call(ROWS, trail="import.verdicts judge.versioned"),
    "verdicts.import_verdicts": call(
        scene.answers_file("j"), trail="import.verdicts judge.versioned"
    ),
}

ADMIN = {
    "accounts.add_account": call("cy", "reviewer", PASSWORD, trail="account.added"),
    "accounts.change_role": call(SOMEONE, "curator", trail="account.role_changed"),
    "accounts.disable_account": call(SOMEONE, trail="account.disabled"),
    "accounts.enable_account": call(SOMEONE, trail="account.unlocked"),
    "accounts.link_account": call(SOMEONE, Link(subject="17"), trail="account.linked"),
    "accounts.list_accounts": call(),
    "accounts.reset_password": call(SOMEONE, PASSWORD, trail="account.password_changed"),
    "backups.writing.back_up": call(
        lambda admin: admin.folder.with_suffix(".backup"), trail="workspace.backed_up"
    ),
    "case_erasure.erase_quoting_cases": call(_without_item, trail="erasure.cases"),
    "case_erasure.golden_traces": call(["c0"]),
    "erasure.erase": call(ERASURE, trail="erasure.conversation"),
    "erasure.finish_erasures": call(),
    "erasure.preview_erasure": call(ERASURE),
    "redacting_again.redact_again": call(everything=True, trail="settings.applied"),
    "redaction_settings.save_redaction_settings": call(
        TRIAL, replacing=RedactionSettings(), trail="settings.changed"
    ),
    "redaction_settings.try_redaction": call(RedactionSettings(), "It ships tomorrow."),
    "sessions.list_sessions": call(),
    "sessions.revoke_sessions": call(SOMEONE, trail="account.sessions_revoked"),
    "sign_in_faults.sign_in_faults": call(),
    "tokens.create_token": call("new", "reporter", trail="token.created"),
    "tokens.list_tokens": call(),
    "tokens.revoke_token": call("ci", trail="token.revoked"),
    "tokens.tokens_beyond": call(lambda admin: list_accounts(admin)[0]),
    "trail.export_trail": call(TrailFilter(), "csv", trail="export.audit"),
    "trail.people_in_trail": call(),
    "trail.trail_page": call(TrailFilter()),
}

BY_ROLE = {"reporter": REPORTER, "reviewer": REVIEWER, "curator": CURATOR, "admin": ADMIN}
