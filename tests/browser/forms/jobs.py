"""The forms that start jobs. Each story acts as a person of its own, who sees only their jobs."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from curation.workspace.jobs import Reading
from curation.workspace.judges import draft_judge
from curation.workspace.judges.versions import describe_judge
from curation.workspace.queues import describe_queue, rename_queue
from curation.workspace.redaction import save_redaction_settings
from curation.workspace.review import queue_names
from tests.agreement.scenes import judged_queue
from tests.browser.forms import story
from tests.browser.widgets import button, choose, is_emptied, settle, upload
from tests.builders import acting, conversation, label, make_queue, store
from tests.conftest import Clock
from tests.jobs import steps
from tests.judging.model_server import model_server
from tests.sampling.chat_logs import chats, ids, jsonl


@story("add logs")
def an_upload_that_stored_conversations_never_replace(visit):
    name, log = f"uploaded-{visit.word}", jsonl(chats(2, f"up{visit.word}"))
    store(visit.context, [conversation(f"stored-{visit.word}")])
    page = visit("/add-logs", "uploader")
    upload(page, "log.jsonl", log)
    expect(page.get_by_role("heading", name="As it would be stored")).to_be_visible()
    page.get_by_label("Name", exact=True).fill(name)
    yield page
    expect(page.get_by_text("Choose the file again")).to_be_visible()
    button(page, "Make the queue").click()
    expect(page.get_by_text("Nothing was started")).to_be_visible()
    assert name not in queue_names(visit.context)
    upload(page, "log.jsonl", log)
    expect(page.get_by_role("heading", name="As it would be stored")).to_be_visible()
    button(page, "Make the queue").click()
    expect(page.get_by_text(f"Made '{name}' with 2 items, sampled from 2.")).to_be_visible()
    is_emptied(page.get_by_label("Name", exact=True))


@story("resume a job")
def a_cut_off_upload(visit):
    name = f"resumed{visit.word}"
    log = jsonl(chats(1, name))
    owner = replace(acting(visit.context, "resumer"), now=Clock())
    owner.now.time = datetime.now(UTC) - timedelta(hours=1)
    steps.cut_off(owner, steps.new_queue(name, reading=Reading()), steps.upload(log))
    page = visit("/add-logs", "resumer")
    page.get_by_role("link", name="Choose the same files, and resume").click()
    expect(page.get_by_text("It was reading 1 file")).to_be_visible()
    yield page
    upload(page, "log.jsonl", log)
    button(page, "Resume").click()
    expect(page.get_by_text(f"Made '{name}' with 1 item")).to_be_visible()
    assert ids(describe_queue(visit.context, name)) == [f"{name}0"]


@story("new judge")
def a_new_judge(visit):
    name = f"drafted-{visit.word}"
    draft_judge(visit.context, f"first-{visit.word}", question="task", model="m")
    page = visit(f"/judges?judge=first-{visit.word}", "drafter")
    page.get_by_role("tab", name="New judge").click()
    choose(page, "The question it answers", "tone")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("textbox", name="Model").fill("m-1")
    yield page
    page.get_by_role("tab", name="New judge").click()
    button(page, "Draft the judge").click()
    expect(page.get_by_text(f"Drafted {name}.")).to_be_visible()
    definition = describe_judge(visit.context, name).definition
    assert (definition.model, definition.question) == ("m-1", "tone")


@story("judge run")
def a_judge_run(visit):
    name = f"to-judge-{visit.word}"
    make_queue(visit.context, name, [conversation(name)])
    make_queue(visit.context, f"newer-{visit.word}", [conversation(name)])
    with model_server() as server:
        draft_judge(visit.context, name, question="task", model="m", base_url=server.url)
        page = visit(f"/judges?judge={name}", "runner")
        page.get_by_role("tab", name="Run").click()
        page.get_by_role("combobox", name="Queue to judge").fill(name)
        page.get_by_role("option", name=name).click()
        settle(page)
        rename_queue(visit.context, name, f"now-{name}")
        yield page
        page.get_by_role("tab", name="Run").click()
        button(page, "Run the judge").click()
        expect(page.get_by_text(f"{name}, version 1, on 1 conversations: 1 judged")).to_be_visible()
        expect(page.get_by_text(f"Run the judge '{name}' on 'now-{name}'")).to_be_visible()


@story("queue by verdict")
def a_queue_by_verdict(visit):
    pool, name = f"pool{visit.word}", f"sharper-{visit.word}"
    judged_queue(visit.context, pool, test=(6, 0, 0, 4), labelled=False, judge=pool)
    label(visit.context, "ann", f"{pool}0", pool)
    page = visit(f"/pass-rate?queue={pool}&sharper=on", "sampler")
    page.get_by_label("Name of the new queue").fill(name)
    yield page
    button(page, "Make the queue").click()
    page.wait_for_url(f"**/review?queue={name}*")
    assert len(describe_queue(visit.context, name).items) == 5


@story("Redact stored text again?")
def redacting_again(visit):
    store(visit.context, [conversation(f"earlier-{visit.word}")])
    before = visit.context.settings.redaction
    changed = before.model_copy(update={"always_remove": (f"Kestrel{visit.word}",)})
    save_redaction_settings(visit.context, changed, replacing=before)
    page = visit("/privacy", "redactor")
    page.get_by_role("tab", name="Redaction").click()
    button(page, "Redact them again").click()
    yield page
    button(page, "Redact again").click()
    expect(page.get_by_text("and changed").first).to_be_visible()


@story("redaction settings")
def redaction_settings(visit):
    page = visit("/privacy", "setter")
    page.get_by_role("tab", name="Redaction").click()
    page.get_by_role("textbox", name="Always remove").fill(f"Osprey{visit.word}")
    yield page
    page.get_by_role("tab", name="Redaction").click()
    button(page, "Save the settings").click()
    expect(page.get_by_text("Saved. These settings apply")).to_be_visible()
    assert visit.context.settings.redaction.always_remove == (f"Osprey{visit.word}",)
