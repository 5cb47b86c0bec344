"""Sending a queue's redacted inputs to the application, under a set's shared checks."""

from dataclasses import replace

from curation.checks.registry import AnyCheck
from curation.errors import BadInput
from curation.gate.redacted_outputs import LazyRedactor
from curation.gate.runner import LiveTarget, RunPlan, run_gate
from curation.golden.case import Case, Source
from curation.golden.releases.loader import Release
from curation.model.conversation import Conversation, Transcript
from curation.model.progress import ReportProgress, unreported
from curation.model.run_report import RunReport
from curation.store.queues.records import get_queue
from curation.workspace.conversations.log_export import export_logs
from curation.workspace.core.context import Context, needs
from curation.workspace.gate_runs.history import refuse_unknown_release


@needs("curator")
def replay_queue(
    context: Context,
    queue: str,
    release: Release,
    live: LiveTarget,
    plan: RunPlan,
    progress: ReportProgress = unreported,
) -> RunReport:
    """Run each conversation of a queue as a temporary case. Outputs are quoted, redacted."""
    # A logged conversation has no good reply to be similar to.
    checks = tuple(check for check in release.shared_checks if not check.needs_reference)
    if not checks:
        raise BadInput(
            f"{release.name} v{release.version} has no shared checks, so any reply would pass. "
            "Propose some as its rules, and release the set again.",
            hint="`goldsift golden rules` proposes them.",
        )
    with context.database.reading() as tx:
        refuse_unknown_release(tx, release.name, release.manifest.digest)
        replayed = get_queue(tx, queue)
    if replayed.rubric.rubric.compares:
        raise BadInput(
            f"'{replayed.name}' holds comparisons, which have no one last reply to replace. "
            "Replay a queue of single conversations."
        )
    name = replayed.name
    cases = (_as_case(each, checks) for each in export_logs(context, name))
    rules = release.manifest.rules.model_copy(update={"checks": ()})
    manifest = release.manifest.model_copy(update={"rules": rules, "criteria": ()})
    traffic = Release(release.path, manifest, tuple(filter(None, cases)), (), ())
    redactor = LazyRedactor(lambda: context.redactor)
    quoting = replace(plan, quote=True)
    report = run_gate(
        traffic, live, quoting, at=context.now(), redactor=redactor, progress=progress
    )
    return report.model_copy(update={"queue": name})


def before_last_reply(conversation: Conversation) -> Transcript:
    """The conversation up to its last reply, or all of it if the user spoke last."""
    messages, last = conversation.messages, conversation.last_reply_index()
    if last is not None and not any(each.role == "user" for each in messages[last:]):
        messages = messages[:last]
    return Transcript(messages=messages, documents=conversation.documents, tools=conversation.tools)


def _as_case(conversation: Conversation, checks: tuple[AnyCheck, ...]) -> Case | None:
    before = before_last_reply(conversation)
    if not before.messages:
        return None
    source = Source(kind="conversation", conversation=conversation.id)
    # Not validated: a conversation's id need not be one that a set would accept.
    return Case.model_construct(
        id=conversation.id, input=before.transcript_json(), checks=checks, source=source
    )
