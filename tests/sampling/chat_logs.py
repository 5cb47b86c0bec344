"""Small logs, and short ways to draw from them."""

import json

from curation.logs.files.locations import InputFile
from curation.model.queue import QueuePlan
from curation.model.sampling import SamplePlan, Size
from curation.sampling.catalog.scan import Logs
from curation.store.conversations.records import provenance_of
from curation.store.queues.samples import stored_ids
from curation.workspace.queues import create_queue, describe_queue
from tests.postgres import files_of


def chat(name, asked=None, reply="It ships tomorrow.", **fields):
    messages = [
        {"role": "user", "content": asked or f"Where is order {name}?"},
        {"role": "assistant", "content": reply},
    ]
    return ({"id": name} if name else {}) | {"messages": messages} | fields


def chats(count, prefix="c", **fields):
    return [chat(f"{prefix}{number}", **fields) for number in range(count)]


def jsonl(records):
    return "".join(json.dumps(each) + "\n" for each in records).encode()


def logs(*files, source=""):
    uploads = [InputFile.in_memory(f"{n}.jsonl", jsonl(each)) for n, each in enumerate(files)]
    return Logs(uploads, source=source)


def write(folder, records, name="log.jsonl"):
    (folder / name).write_bytes(jsonl(records))
    return folder / name


def draw(context, name, from_logs=None, size=10, **plan):
    plan = {"seed": 1} | ({"strategy": "stratified"} if "by" in plan else {}) | plan
    create_queue(
        context, QueuePlan(name=name), SamplePlan(size=Size.parse(size), **plan), from_logs
    )
    return describe_queue(context, name)


def ids(queue):
    return [item.id for item in queue.items]


def stored(context):
    with context.database.reading() as tx:
        return provenance_of(tx, stored_ids(tx))


def bytes_on_disk(context):
    return b"".join(file.read_bytes() for file in files_of(context.folder))
