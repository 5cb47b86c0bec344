"""Shortcuts through the two steps, for tests that are about what comes after."""

import json

from curation.golden.case import Case
from curation.model.redaction_settings import RedactionSettings
from curation.workspace.golden import ProposalRequest, approve, propose, release
from curation.workspace.golden.weak_cases import local_models
from curation.workspace.privacy.case_erasure import GoldenErasure
from tests.builders import acting
from tests.postgres import files_of

MODELS = local_models(RedactionSettings())
LATE = {
    "id": "late-refund",
    "input": {"message": "It came 70 days ago", "days": 70},
    "expect": {"decision": "deny"},
    "checks": [{"type": "not_contains", "value": "approved", "critical": True}],
    "tags": ["policy:late"],
    "status": "active",
}


def case(case_id="late-refund", **fields):
    return Case.model_validate(LATE | {"id": case_id} | fields)


def proposed(context, *cases, by="alice", into="refunds", reason="The policy says so.", **fields):
    return propose(acting(context, by), into, ProposalRequest(reason, cases, **fields))


def agreed(context, proposal, by="bob"):
    return approve(acting(context, by), proposal.id, revision=proposal.latest.number)


def approved(context, *cases, **fields):
    return agreed(context, proposed(context, *cases, **fields))


def released(context, *cases, **fields):
    if cases or fields:
        approved(context, *cases, **fields)
    return release(context, "refunds").path


def lines_in(folder):
    lines = (folder / "cases.jsonl").read_text("utf-8").splitlines()
    return {each["id"]: each for each in map(json.loads, lines)}


def manifest_in(folder):
    return json.loads((folder / "manifest.json").read_text("utf-8"))


def jsonl(path, *records):
    path.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    return path


def bytes_in(folder):
    return b"".join(each.read_bytes() for each in files_of(folder))


def erase_golden(context, conversation_ids, keep_approved=False):
    """The part of an erasure that concerns golden sets."""
    with context.database.writing() as tx:
        traces = GoldenErasure(tx, conversation_ids, keep_approved=keep_approved).carry_out(context)
    context.database.purge_deleted()
    return traces
