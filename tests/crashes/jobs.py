"""Commands to interrupt, each with the workspace that it needs, and what they leave behind."""

import os
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from curation.errors import GoldsiftError
from curation.golden.releases.loader import verify_release
from curation.model.people import Actor
from curation.sampling.catalog.files import CatalogFiles
from curation.store.db.schema import metadata
from curation.store.judges.verdicts import latest_verdicts
from curation.store.queues.records import all_queues, items_of
from curation.workspace import open_workspace
from curation.workspace.conversations import export_logs
from curation.workspace.judges import draft_judge
from curation.workspace.privacy import erasure_log
from curation.workspace.redaction import save_redaction_settings
from tests.builders import label, make_queue
from tests.golden.steps import approved, case, lines_in, released
from tests.sampling.chat_logs import chat, draw, logs, write

RAW = "quillfeather@example.org"
DOOMED = "the heron left at dawn"
# Each attempt is in the audit trail, and rightly.
_DIFFERS = {"events"}


def personal_chats(count):
    return [
        chat(f"c{number}", f"I am Maria Jones, at {RAW}. Where is order {number}?")
        for number in range(count)
    ]


def importing(context, folder, server):
    return ["import", write(folder, personal_chats(30))]


def drawing(context, folder, server):
    return ["queue", "create", "q", write(folder, personal_chats(60)), "--size=20", "--seed=1"]


def judging(context, folder, server):
    make_queue(context, conversations=10)
    draft_judge(context, "j", question="task", model="pinned", base_url=server.url)
    return ["judge", "run", "j", "--queue=q", "--concurrency=2"]


def releasing(context, folder, server):
    released(context, case())
    approved(context, *(case(f"more-{n}", input={"days": n}) for n in range(20)))
    return ["golden", "release", "refunds"]


def erasing(context, folder, server):
    draw(context, "q", logs([chat("doomed", DOOMED), *personal_chats(5)]))
    label(context, "ana", "doomed", note=DOOMED)
    released(context, case(), case("quoted", input=DOOMED, source={"conversation": "doomed"}))
    released(context, case("later", input={"days": 3}))
    return ["erase", "--conversation=doomed", "--yes"]


def save_settings():
    """As the privacy screen does. No command does it."""
    try:
        context = open_workspace(Path(os.environ["GOLDSIFT_WORKSPACE"]), Actor(name="lead"))
        earlier = context.settings.redaction
        wanted = earlier.model_copy(update={"always_remove": ("heron",)})
        save_redaction_settings(context, wanted, replacing=earlier)
    except GoldsiftError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


@dataclass(frozen=True)
class Place:
    """A workspace that no connection of ours holds open."""

    folder: Path
    url: str

    @property
    def environment(self):
        names = {"WORKSPACE": str(self.folder), "DATABASE_URL": self.url, "USER": "lead"}
        return {f"GOLDSIFT_{name}": value for name, value in names.items()}

    def state(self):
        """All that a run decides, without its times, salts and random file names."""
        context = open_workspace(self.folder, Actor(name="lead"), url=self.url)
        with closing(context.database):
            return _records(context) | _files(self.folder)


def _records(context):
    conversations = [each.as_json() for each in export_logs(context, None)]
    with context.database.reading() as tx:
        tables = [each for each in metadata.sorted_tables if each.name not in _DIFFERS]
        return {
            "rows": {t.name: tx.scalar(sa.select(sa.func.count()).select_from(t)) for t in tables},
            "conversations": conversations,
            "queues": {
                queue.name: [(i.conversation_id, i.probability) for i in items_of(tx, queue)]
                for queue in all_queues(tx)
            },
            "verdicts": {each.conversation_id: each.answer for each in latest_verdicts(tx)},
            "erasures": [each.finished for each in erasure_log(context)],
        }


def _files(folder):
    return {
        "traffic": CatalogFiles(folder).traffic().sort_by("key").to_pylist(),
        "populations": len(list(folder.glob("catalog/population-*"))),
        "drafts": sorted(each.name for each in folder.rglob("*.partial")),
        "releases": {
            each.name: (
                list(verify_release(each).problems),
                {name: "erased" in line or line for name, line in lines_in(each).items()},
            )
            for each in folder.glob("releases/*/v*")
        },
    }
