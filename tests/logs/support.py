import json

from curation.logs.files.locations import InputFile
from curation.logs.options import ReadOptions
from curation.logs.reader import open_account, plan_parts, read_part
from curation.model.conversation import Rejection


def user(text):
    return {"role": "user", "content": text}


def assistant(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def call(name="find", arguments="{}", id="t1"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def chat(id="c1", **fields):
    return {"id": id, "messages": [user("Hello"), assistant("Hi")], **fields}


def file(content, name="log.jsonl"):
    return InputFile.in_memory(name, content.encode() if isinstance(content, str) else content)


def jsonl(*records, name="log.jsonl"):
    return file("".join(json.dumps(record) + "\n" for record in records), name)


def results(*files, **options):
    return [each for part in plan_parts(files, ReadOptions(**options)) for each in read_part(part)]


def accounted(*files, **options):
    """Return what is read and what is left out. With no redactor, no key is found personal."""
    parts = plan_parts(files, ReadOptions(**options))
    account = open_account(parts)
    found = [each for part in parts for each in read_part(part, account)]
    return found, account.report(lambda names: [[] for _ in names])


def conversations(*files, **options):
    found = results(*files, **options)
    assert [str(each) for each in found if isinstance(each, Rejection)] == []
    return found


def only(*files, **options):
    (conversation,) = conversations(*files, **options)
    return conversation


def said(conversation):
    return [(message.role, message.content) for message in conversation.messages]


def roles(conversation):
    return [message.role for message in conversation.messages]


def scores(conversation):
    return [
        (each.rater, each.question, each.answer, each.by_person)
        for each in conversation.scores
        if not each.left_out
    ]


def contents(found):
    return [each.model_dump(exclude={"origin"}) for each in found]
