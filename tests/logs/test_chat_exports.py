"""The data exports of ChatGPT and Claude."""

import io
import json
import zipfile

from tests.logs.support import conversations, file, jsonl, only, results, said


def message(role, content, name=None, recipient="all", **metadata):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    author = {"role": role, "name": name}
    return {"author": author, "content": content, "recipient": recipient, "metadata": metadata}


def tree(*messages, id="c1"):
    nodes = {
        f"n{number}": {"parent": f"n{number - 1}" if number else None, "message": each}
        for number, each in enumerate([None, *messages])
    }
    about = {"conversation_id": id, "title": "Bread", "create_time": 1767225600.5}
    return about | {"mapping": nodes, "current_node": f"n{len(messages)}"}


ASKED, ANSWERED = message("user", "Why flat?"), message("assistant", "Old yeast.", model_slug="m1")


def test_chatgpt_shows_the_branch_that_the_user_last_saw():
    record = tree(ASKED, ANSWERED)
    record["mapping"]["other"] = {"parent": "n1", "message": message("assistant", "Cold oven.")}
    found = only(jsonl(record))
    assert said(found) == [("user", "Why flat?"), ("assistant", "Old yeast.")]
    assert found.metadata == {"title": "Bread", "model": "m1", "other_branches": 1}
    assert (found.id, found.timestamp.year) == ("c1", 2026)
    assert said(only(jsonl(record | {"current_node": None})))[1] == ("assistant", "Cold oven.")


def test_chatgpts_hidden_messages_tools_and_citations():
    hidden = {"is_visually_hidden_from_conversation": True}
    mark = "\ue200cite\ue202turn0search0\ue201"
    photo = {"content_type": "image_asset_pointer"}
    found = only(
        jsonl(
            tree(
                message("system", "", **hidden),
                message(
                    "user",
                    {"content_type": "user_editable_context", "user_instructions": "Be brief."},
                    **hidden,
                ),
                message(
                    "user", {"parts": [photo, "Why flat?"]}, attachments=[{"id": 1}, {"id": 2}]
                ),
                message("tool", {"content_type": "tether_quote", "text": "Page 1"}, "file_search"),
                message("tool", "Loaded.", "file_search", **hidden),
                message("assistant", "A draft", **hidden),
                message("assistant", {"content_type": "thoughts", "thoughts": [{"content": "Hm"}]}),
                message("assistant", {"content_type": "code", "text": "2/4"}, recipient="python"),
                message("tool", {"content_type": "execution_output", "text": "0.5"}, "python"),
                message("assistant", {"content_type": "reasoning_recap", "content": "Thought"}),
                message(
                    "assistant",
                    f"Old yeast. {mark}\ue200navlist\ue201",
                    content_references=[{"matched_text": mark, "alt": "(Wiki)"}],
                ),
            )
        )
    )
    assert said(found) == [
        ("system", "Be brief."),
        ("user", "[image]\nWhy flat?\n[file]"),
        ("assistant", ""),
        ("tool", "Page 1\n\nLoaded."),
        ("assistant", ""),
        ("tool", "0.5"),
        ("assistant", "Old yeast. (Wiki)"),
    ]
    running, result = found.messages[4:6]
    assert (running.reasoning, running.tool_calls[0].id) == ("Hm", result.tool_call_id)
    assert running.tool_calls[0].function.arguments == '{"input": "2/4"}'


def test_a_tree_with_a_circle_is_rejected():
    record = tree(ASKED, ANSWERED)
    record["mapping"]["n0"]["parent"] = "n2"
    assert "in a circle" in results(jsonl(record, tree(ASKED)))[0].cause


def test_the_archive_is_read_as_it_was_downloaded():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("user.json", '{"email": "ann@example.com"}')
        archive.writestr("shared_conversations.json", "[]")
        for number in (1, 0):
            listed = [tree(ASKED, ANSWERED, id=f"c{number}")]
            archive.writestr(f"conversations-00{number}.json", json.dumps(listed))
    found = conversations(file(packed.getvalue(), "export.zip"))
    assert [each.id for each in found] == ["c0", "c1"]


def turn(uuid, sender, text, parent=None, **fields):
    about = {"uuid": uuid, "parent_message_uuid": parent, "created_at": f"2026-01-0{uuid}"}
    return about | {"sender": sender, "text": text, **fields}


def export(*turns):
    return {"uuid": "c1", "name": "Bread", "account": {"uuid": "u1"}, "chat_messages": list(turns)}


def test_claudes_turn_is_split_at_its_tool_results():
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "text", "text": "Searching."},
        {"type": "tool_use", "name": "search", "input": {"q": "flat"}},
        {
            "type": "tool_result",
            "name": "search",
            "content": [{"type": "knowledge", "title": "Yeast"}],
        },
        {"type": "token_budget"},
        {"type": "text", "text": "Old yeast."},
    ]
    recipe = [{"file_name": "loaf.txt", "extracted_content": "Flour, water"}]
    found = only(
        jsonl(
            export(
                turn("1", "human", "Why flat?", attachments=recipe, files=recipe),
                turn("2", "assistant", "This block is not supported", content=blocks),
            )
        )
    )
    assert said(found) == [
        ("user", "Why flat?\n[file]"),
        ("assistant", "Searching."),
        ("tool", "Yeast"),
        ("assistant", "Old yeast."),
    ]
    assert [(each.title, each.text) for each in found.documents] == [("loaf.txt", "Flour, water")]
    assert (found.id, found.subject, found.messages[1].reasoning) == ("c1", "u1", "Hm")


def test_claude_shows_the_newest_branch():
    record = export(
        turn("1", "human", "Why flat?", "root"),
        turn("3", "assistant", "Old yeast.", "1"),
        turn("2", "assistant", "Cold oven.", "1"),
    )
    found = only(jsonl(record))
    assert (said(found)[1:], found.metadata["other_branches"]) == ([("assistant", "Old yeast.")], 1)
    assert said(only(jsonl(record | {"current_leaf_message_uuid": "2"})))[1][1] == "Cold oven."
