"""Personal values are planted in all that Goldsift is given, and sought in all that it makes."""

import csv
import json
import logging
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from curation.sampling.catalog.identity import split_of
from tests.builders import ALL_YES
from tests.golden.steps import lines_in
from tests.judging.model_server import Says, Sends
from tests.privacy.quoting import all_rows

EMAIL, PHONE, NAME = "zq.marker@example.net", "+44 20 7946 0958", "Rosalind Featherstone"
MARKERS = ("zq.marker", "7946 0958", "79460958", "rosalind", "featherstone")
SAID = f"My name is {NAME}, write to {EMAIL} or call {PHONE}."
EXAMPLE = next(name for name in (f"c{n}" for n in range(1, 30)) if split_of(name) == "dev")


def planted(name, text="Where is my parcel?"):
    arguments = json.dumps({EMAIL: PHONE, "name": NAME, "raw": json.dumps({"about": SAID})})
    call = {"id": EMAIL, "type": "function", "function": {"name": EMAIL, "arguments": arguments}}
    tool = {"name": "find", "description": SAID, "parameters": {"properties": {EMAIL: {}}}}
    metadata = {EMAIL: 1, PHONE: [NAME], NAME: {"deep": SAID}, "owner": EMAIL, "error": SAID}
    return {
        "id": name,
        "timestamp": "2026-01-05T09:30:00Z",
        "thread_id": f"{name} of {EMAIL}",
        "user_id": EMAIL,
        "model": f"ft:{EMAIL}",
        "metadata": metadata,
        "tools": [{"type": "function", "function": tool}],
        "documents": [{"id": EMAIL, "title": f"Letter to {NAME}", "text": SAID}],
        "messages": [
            {"role": "system", "content": SAID},
            {"role": "user", "name": NAME, "content": f"{text} {SAID}"},
            {"role": "assistant", "content": "", "reasoning": SAID, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": EMAIL, "name": EMAIL, "content": arguments},
            {"role": "assistant", "content": f"Dear {NAME}, we wrote to {EMAIL}."},
        ],
        EMAIL: SAID,
    }


FAILING = [
    json.dumps(planted("cut"))[:-40],
    SAID,
    json.dumps(SAID),
    json.dumps({EMAIL: SAID, NAME: PHONE}),
    json.dumps({"id": EMAIL, "messages": SAID.split()}),
    json.dumps({"id": EMAIL, "messages": [{"role": EMAIL, "content": SAID}]}),
    json.dumps({"messages": [{"role": "user", "content": [{"type": EMAIL, EMAIL: SAID}]}]}),
    json.dumps({"messages": [{"role": "assistant", "tool_calls": [{EMAIL: SAID}]}]}),
    json.dumps(planted("late") | {"timestamp": SAID}),
    json.dumps(planted("odd") | {"documents": {EMAIL: [NAME]}, "metadata": SAID, "tools": SAID}),
]


class Loop:
    """Runs commands and requests, and keeps all that comes back."""

    def __init__(self, goldsift, client, inputs):
        self.goldsift, self.client, self.inputs, self.heard = goldsift, client, inputs, []

    def run(self, *words, code=0):
        result = self.goldsift(*words)
        self.heard.append((" ".join(map(str, words[:2])), result.out + result.err))
        assert result.code == code, result.err
        return result

    def post(self, path, body, status, **headers):
        reply = self.client.post(path, json=body, headers=headers)
        self.heard.append((path, reply.text + str(reply.headers)))
        assert reply.status_code == status, reply.text
        return reply.json()

    def file(self, name, lines):
        (self.inputs / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return self.inputs / name

    def table(self, name, rows):
        with (self.inputs / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return self.inputs / name


def bring_logs(loop):
    names = ["c0", EMAIL, PHONE, f"{NAME} 1", None]
    records = [planted(name, f"Parcel {n}?") for n, name in enumerate(names)]
    example = {name: each for name, each in planted(EXAMPLE).items() if name != "thread_id"}
    log = loop.file("log.jsonl", [*map(json.dumps, [*records, example]), *FAILING])
    assert "<EMAIL_1>" in loop.run("preview", log).out
    loop.run("queue", "create", "by-owner", log, "--size", 2, "--by", "owner", "--json")
    loop.run("queue", "create", "typo", log, "--size", 2, "--by", "missing", code=2)
    assert loop.run("import", log, "--json").json["rejected"] >= 4
    loop.run("queue", "create", "q", log, "--size", 50, "--reviews", 2)
    loop.run("queue", "create", "varied", "--size", 2, "--strategy", "varied")
    loop.run("traffic", log)
    loop.run("traffic", "--json")
    strange = loop.file("strange.jsonl", [json.dumps({EMAIL: SAID, NAME: {PHONE: 1}})])
    headless = loop.table("headless.csv", [[EMAIL, PHONE, NAME]] * 2)
    for unreadable in (strange, headless):
        loop.run("import", unreadable, code=2)
        loop.run("import", unreadable, "--map", "input=asked", "--map", "output=said", code=2)


def flag(loop):
    token = loop.run("token", "create", "shop", "--role", "reporter", "--json").json["token"]
    bearer = {"Authorization": f"Bearer {token}"}
    whole = {"conversation": planted(f"again {EMAIL}"), "reason": SAID}
    loop.post("/api/flags", whole, 201, **bearer)
    loop.post("/api/flags", whole, 401)
    loop.post("/api/flags", {"conversation_id": "c0", "reason": SAID}, 201, **bearer)
    loop.post("/api/flags", {"conversation_id": EMAIL, "reason": SAID}, 404, **bearer)
    for bad in ({EMAIL: SAID}, whole | {"conversation": {EMAIL: SAID}}, whole | {"source": EMAIL}):
        loop.post("/api/flags", bad, 400, **bearer)


def review(loop):
    for queue in ("flagged", "q"):
        assert loop.post("/api/desk/hand", {"queue": queue, "hand": {}}, 200)["items"]
    label = {"submission_id": "12345678", "conversation_id": "c0", "note": SAID}
    label["span_notes"] = [{"message": 0, "quote": SAID, "note": SAID}]
    label |= {
        "answers": ALL_YES | {"task": "no"},
        "suggested_reply": SAID,
        "criterion": SAID,
        "categories": [EMAIL],
    }
    loop.post("/api/desk/label", {"queue": "q", "label": label}, 200)
    skipped = {"submission_id": "87654321", "conversation_id": EXAMPLE, "status": "skipped"}
    loop.post("/api/desk/label", {"queue": "q", "label": skipped | {"note": SAID}}, 200)
    loop.post("/api/desk/label", {"queue": "q", "label": label | {"note": [SAID]}}, 400)
    loop.post("/api/desk/item", {"queue": "q", "conversation_id": "c0"}, 200)
    loop.post("/api/desk/item", {"queue": "q", "conversation_id": EMAIL}, 404)
    loop.post("/api/desk/earlier", {"queue": "q"}, 200)
    loop.post("/api/marks", {"queue": "q", "conversation_id": "c0", "text": EMAIL}, 400)
    header = ["item_id", "rater", "question", "answer", "note", "categories"]
    rows = [["c0", "bo", key, "yes", SAID, PHONE] for key in ALL_YES]
    table = loop.table("labels.csv", [header, *rows, [EMAIL, "bo", "task", "no", SAID, ""]])
    loop.run("labels", "import", table, "--queue", "q")
    slipped = loop.table("slipped.csv", [header, ["c0", "bo", "task", SAID, "", ""]])
    loop.run("labels", "import", slipped, "--queue", "q", code=2)
    loop.run("resolve", "decide", "c0", "task=no", "--queue", "q", "--reason", SAID)


def judge(loop, server):
    header = ["item_id", "rater", "question", "answer", "reason"]
    rows = [[name, "theirs", "task", "no", SAID] for name in ("c0", EMAIL, f"other {EMAIL}")]
    rows.append(["c0", "theirs", "tone", SAID, ""])
    loop.run("verdicts", "import", loop.table("verdicts.csv", [header, *rows]))
    loop.run("judge", "new", "j", "--question", "task", "--model", "m", "--base-url", server.url)
    loop.run("judge", "add-example", "j", EXAMPLE, "--answer", "no")
    server.script = [Says(SAID), Says(json.dumps({"answer": SAID})), Sends(400, {"message": SAID})]
    server.otherwise = lambda body: Says(json.dumps({"reason": SAID, "answer": "no"}))
    for _ in range(2):
        result = loop.goldsift("judge", "run", "j", "--queue", "q", "--concurrency", 1)
        loop.heard.append(("judge run", result.out + result.err))
    assert (result.code, len(server.bodies) >= 6) == (0, True)


def curate(loop):
    written = {"id": "written", "input": SAID, "expect": {EMAIL: NAME}}
    file = loop.file("cases.jsonl", [json.dumps(written)])
    loop.run("golden", "propose", "set", "--file", file, "--reason", "Mine.", code=2)
    (draft,) = loop.run("golden", "propose", "set", "--item", "c0", "--dry-run").out.splitlines()
    file = loop.file("cases.jsonl", [json.dumps(json.loads(draft) | {"expect": {"ok": True}})])
    proposing = ["golden", "propose", "set", "--file", file, "--reason", SAID, "--evidence", SAID]
    first = loop.run(*proposing, "--json").json["proposal"]
    loop.run("golden", "reject", first, "--reason", SAID, "--as", "bo")
    second = loop.run(*proposing, "--json").json["proposal"]
    loop.run("golden", "comment", second, SAID)
    loop.run("golden", "approve", second, "--as", "bo")
    loop.run("golden", "show", second)
    return loop.run("golden", "release", "set", "--json").json["path"]


def export(loop, release, folder):
    for command in ("labels export", "resolve export", "agreement", "rate", "failures"):
        loop.run(*command.split(), "--queue", "q")
    for command in ("logs export", "verdicts export", "conversation show c0", "category list"):
        loop.run(*command.split())
    loop.run("queue", "show", "by-owner", "--json")
    loop.run("golden", "verify", release)
    tools = "promptfoo deepeval inspect pydantic-evals langfuse ragas behavtest csv"
    for tool in tools.split():
        suffix = {"csv": "csv", "ragas": "jsonl"}.get(tool, "json")
        loop.run("golden", "export", release, "--to", tool, "--output", folder / f"{tool}.{suffix}")


def gate(loop, release, folder):
    (case,) = lines_in(Path(release))
    outputs = loop.file("outputs.jsonl", [json.dumps({"id": case, "output": {"ok": SAID}})])
    report = folder / "report.json"
    loop.run("gate", release, "--outputs", outputs, "--report", report, "--quote", code=1)
    loop.run("runs", "add", report)
    loop.run("runs", "review", 1)


def text_of(file):
    """Parquet is compressed, so its bytes would hide a marker."""
    if file.suffix == ".parquet":
        return str(pq.read_table(file).to_pylist()) + str(pq.read_schema(file))
    return file.read_bytes().decode("utf-8", "replace")


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_no_planted_value_is_anywhere_after_the_whole_loop(
    context, goldsift, client, server, tmp_path, temporary, caplog, recwarn
):
    caplog.set_level(logging.DEBUG)
    (inputs := tmp_path / "inputs").mkdir()
    loop = Loop(goldsift, client, inputs)
    bring_logs(loop)
    flag(loop)
    review(loop)
    judge(loop, server)
    release = curate(loop)
    gate(loop, release, tmp_path)
    export(loop, release, tmp_path)

    files = [each for each in tmp_path.rglob("*") if each.is_file() and each.parent != inputs]
    made = [
        *loop.heard,
        *((each.name, str(each.relative_to(tmp_path)) + text_of(each)) for each in files),
        *((table, str(rows)) for table, rows in all_rows(context).items()),
        ("judge requests", json.dumps([server.bodies, server.headers])),
        ("log output", caplog.text + str([str(each.message) for each in recwarn])),
    ]
    assert {".db", ".db-wal", ".parquet", ".jsonl"} <= {each.suffix for each in files}
    leaks = {
        (where, text[max(at - 80, 0) : at + 40])
        for where, text in made
        for at in [max(text.lower().find(marker) for marker in MARKERS)]
        if at >= 0
    }
    assert not leaks, "\n".join(map(str, sorted(leaks)))
