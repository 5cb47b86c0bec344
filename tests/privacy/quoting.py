"""A workspace in which one conversation's word is quoted everywhere that it can be."""

import json

from curation.review.resolution_views import Ruling
from curation.sampling.catalog.identity import split_of
from curation.store.db.schema import metadata
from curation.workspace.conversations import import_logs
from curation.workspace.golden import draft_cases
from curation.workspace.judges import add_judge_example, draft_judge, run_judge
from curation.workspace.queues import flag_stored
from curation.workspace.review import decide
from tests.builders import label
from tests.golden.steps import approved, proposed, released
from tests.judging.model_server import Says
from tests.postgres import files_of
from tests.sampling.chat_logs import chat, draw, logs

# An ordinary word, which redaction rightly leaves.
WORD = "kumquat"
OLD, NEW = "2025-01-05T09:30:00Z", "2026-03-01T09:30:00Z"
# Of the dev split, so that it can be a judge's example.
TARGET = next(name for name in (f"t{n}" for n in range(50)) if split_of(name) == "dev")
SUBJECT = "Ann.Lee@example.org"
LOG = [
    chat(
        TARGET,
        f"Where is my {WORD} order?",
        f"The {WORD} was refunded.",
        user_id=SUBJECT,
        timestamp=OLD,
        metadata={"topic": WORD},
    ),
    *(chat(f"c{n}", timestamp=NEW, metadata={"topic": "post"}) for n in range(3)),
]


def reviewed(context):
    import_logs(context, logs(LOG))
    draw(context, "q", logs(LOG), by=("topic",))
    written = {"note": f"The {WORD} is wrong.", "suggested_reply": f"Your {WORD} is on its way."}
    written["criterion"] = f"Names the {WORD}."
    written["span_notes"] = [{"message": 1, "quote": WORD, "note": f"No {WORD} was."}]
    label(context, "ann", TARGET, answers={"task": "no"}, **written)
    ruling = Ruling(conversation_id=TARGET, answers={"tone": "no"}, reason=f"Rude on the {WORD}.")
    decide(context, "q", ruling)
    for number in range(3):
        label(context, "ann", f"c{number}", note="It is fine.")
    flag_stored(context, TARGET, f"It lied about the {WORD}.")


def judged(context, server):
    """The judge quotes its example in every reason."""
    draft_judge(context, "j", question="task", model="m", base_url=server.url)
    add_judge_example(context, "j", TARGET, "no")
    said = json.dumps({"reason": f"It is not like the {WORD} one.", "answer": "yes"})
    server.otherwise = lambda body: Says(said)
    run_judge(context, "j", "q")


def drafted(context, case_id):
    (draft,) = draft_cases(context, [TARGET], "q")
    fields = draft.case.model_dump(mode="json", exclude_defaults=True)
    return type(draft.case).model_validate(fields | {"id": case_id, "expect": {"decision": "deny"}})


def proposed_case(context):
    return proposed(context, drafted(context, "open"), reason=f"The {WORD} again.")


def released_case(context):
    approved(context, drafted(context, "kept"), reason="It failed.")
    return released(context)


def files_holding(folder, word=WORD):
    """While the database is open, as in a running app, so its write-ahead log is among them."""
    files = files_of(folder)
    return {each.name for each in files if word.lower().encode() in each.read_bytes().lower()}


def tables_holding(context, word=WORD):
    with context.database.reading() as tx:
        return {
            table.name
            for table in metadata.sorted_tables
            if any(word.lower() in str(row).lower() for row in rows_of(tx, table))
        }


def rows_of(tx, table):
    return [dict(row) for row in tx.execute(table.select().order_by(*table.primary_key)).mappings()]


def all_rows(context, *but):
    with context.database.reading() as tx:
        return {t.name: rows_of(tx, t) for t in metadata.sorted_tables if t.name not in but}
