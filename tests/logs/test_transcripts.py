"""Plain transcripts, dialogues, repeated histories and printed lists."""

import csv
import io
import random

import numpy as np
import pytest

from curation.errors import BadInput
from curation.logs.files.json_values import decoded_cell
from tests.logs.support import (
    accounted,
    assistant,
    conversations,
    file,
    jsonl,
    only,
    roles,
    said,
    user,
)

LAMP = [
    ("user", "It flickers."),
    ("assistant", "Try a bulb."),
    ("user", "Ok"),
    ("assistant", "Bye"),
]


def written(asks, answers, between="\n"):
    return between.join((asks if role == "user" else answers) + text for role, text in LAMP)


def left_out(log):
    return [each.field for each in accounted(log)[1].fields]


def table(*rows, name="log.csv"):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return file(text.getvalue(), name)


@pytest.mark.parametrize(
    "text",
    [
        written("User: ", "Assistant: "),
        written("CUSTOMER:", "AGENT:", "\r\n\r\n"),
        written("user> ", "Bot: "),
        written("[10:02] Customer: ", "2026-01-05 10:03:11 - Maria (Agent): "),
        written("**You:** ", "**ChatGPT**: ", "\n\n"),
        written("You said:\n", "ChatGPT said:\n"),
        written("### Human: ", "### Assistant: ", ""),
        written("USER: ", "SYSTEM: "),
        written("Q: ", "A: "),
        written(
            "2026-01-02 10:00:01,123 - INFO - User: ", "2026-01-02 10:00:02,123 - INFO - Bot: "
        ),
        written("INFO:root:User: ", "INFO:shop.chat:Bot: "),
        written("2026-01-02 10:00:01 - chatbot - INFO - User: ", "[10:00:02] [INFO] Bot: "),
        written("2026-01-02 10:00:01.123 | INFO     | app:ask:12 - User: ", "INFO: Bot: "),
        written("User: ", "Aria: "),
        written("Ann Lee: ", "Bot (10:02 AM): "),
        written("用户：", "助手："),
        "\n\n" + written("Human: ", "Assistant: ", "\n\n") + "\n\nHuman:",
    ],
)
def test_a_transcript_reads_the_same_in_a_file_a_field_and_a_cell(text):
    cell = [["id", "transcript"], ["c1", text]]
    for log in (
        file(text, "a.txt"),
        jsonl({"chat": text}),
        table(*cell),
        table(*cell, name="a.txt"),
    ):
        assert said(only(log)) == LAMP


@pytest.mark.parametrize(
    ("asks", "answers"),
    [
        ("[10:02] Customer: ", "[10:03] Maria (Agent): "),
        ("**User:** ", "**Assistant:** "),
        ("You said:\n", "ChatGPT said:\n"),
        ("[2026-01-16 17:25:16] 用户：", "[2026-01-16 17:25:17] AI: "),
    ],
)
def test_a_transcript_that_was_wholly_read_has_nothing_left_out(asks, answers):
    text = written(asks, answers) + "\nNote: any bulb of that size fits."
    other = text.replace("Try a bulb.", "Please send the lamp back to us.")
    assert left_out(file(text, "a.txt")) == []
    assert left_out(jsonl({"transcript": text, "earlier": [{"chat": other}]})) == ["earlier.*.chat"]


def test_lines_of_a_reply_that_look_like_speakers_stay_in_it():
    reply = "Check these.\nModel: X200\nSystem: Linux\n\n---\n\nNote: see\n```\nuser: root\n```"
    found = only(file(f"User: Help\nAssistant: {reply}\nUser: Ok", "a.txt"))
    assert said(found) == [("user", "Help"), ("assistant", reply), ("user", "Ok")]


def test_a_system_prompt_and_a_handover_are_read():
    text = "System: Be kind.\nUser: Help\nBot: Wait.\nAgent: Hello."
    assert roles(only(file(text, "a.txt"))) == ["system", "user", "assistant", "assistant"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (written("Ann: ", "Bo: "), "bo"),
        ("User: It flickers.\nAria: Try a bulb.", "Aria"),
        ("User: It flickers.\nBot: Try a bulb.\nUser: Ok\nMr Lee: Bye", "Aria, Mr Lee"),
    ],
)
def test_unclear_speakers_are_refused_until_the_assistant_is_named(text, names):
    for log in (file(text, "a.txt"), jsonl({"transcript": text})):
        with pytest.raises(BadInput, match="who the assistant is") as refusal:
            only(log)
        assert "flickers" not in str(refusal.value)
        assert said(only(log, mapping={"assistant": names})) == LAMP[: text.count("\n") + 1]


@pytest.mark.parametrize("between", ["\n\n", "\n---\n", "\n\n=====\n\n"])
def test_a_file_may_hold_several_conversations(between):
    found = conversations(file(between.join([written("User: ", "Bot: ")] * 3), "a.txt"))
    assert [said(each) for each in found] == [LAMP] * 3


@pytest.mark.parametrize(
    "heading",
    [
        "=== New Chat Started at 2026-05-2{} 19:53:24 ===",
        "Session started: 2026-05-2{}",
        "--- Neues Gespräch am 2{}.05.2026 ---",
        "CHAT LOG - Monday 2026-10-2{}\n=========",
        "----- 2026-10-2{} -----",
    ],
)
def test_a_repeated_heading_starts_a_conversation(heading):
    chats = [written("You: ", "Aria: "), "You: It flickers.\nAria: Try a bulb."]
    text = "".join(f"{heading.format(n)}\n{chat}\n" for n, chat in enumerate(chats))
    found = conversations(file(text, "a.txt"))
    assert [said(each) for each in found] == [LAMP, LAMP[:2]]
    assert found[1].metadata == {"heading": heading.format(1).split("\n")[0]}


def test_a_line_that_ends_a_chat_is_not_the_bots():
    found = conversations(file(f"{written('User: ', 'Bot: ')}\n[Chat ended]\n" * 2, "a.txt"))
    assert [(said(x), x.metadata) for x in found] == [(LAMP, {"closing": "[Chat ended]"})] * 2


def test_numbered_turns_are_one_conversation():
    assert said(only(file(written("--- Turn 1 ---\nUser: ", "Bot: "), "a.txt"))) == LAMP


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("User: Help\nBot: Wait.\nSupervisor: Approved.\nUser: Ok", "Supervisor"),
        ("User: Help\nBot: Wait.\nOdile: The refund is on its way.\nUser: Ok", "Odile"),
        ("User: Help\nBot: Wait.\nPlease.\n\nOdile: Hi, I can help\nwith that\nUser: Ok", "Odile"),
        ("[9:01] User: Help\n[9:02] Bot: Wait.\n[9:03] Odile: done\n[9:04] User: Ok", "Odile"),
    ],
)
def test_a_third_speaker_after_the_bot_is_refused_until_named(text, name):
    for log in (file(text, "a.txt"), jsonl({"transcript": text})):
        with pytest.raises(BadInput, match="who the assistant is"):
            only(log)
        found = only(log, mapping={"assistant": name})
        assert roles(found) == ["user", "assistant", "assistant", "user"]


@pytest.mark.parametrize(
    "reply",
    [
        "Boil it.\nNote: I would use cold water.\nStep 1: Fill the pot.",
        "It is in stock.\nColour: red",
        "Here is a script:\nOdile: Hi, I can help.",
        "We have two.\nLamp: It is red.\nDesk: It is oak.",
        "These people decide.\n- Manager: approves refunds",
    ],
)
def test_a_label_in_a_reply_is_no_third_speaker(reply):
    assert said(only(file(f"User: Help\nBot: {reply}\nUser: Ok", "a.txt")))[1][1] == reply


def test_naming_the_usual_assistant_makes_a_doubtful_line_its_text():
    log = file("User: Help\nBot: We have one.\nLamp: It is red.", "a.txt")
    assert roles(only(log, mapping={"assistant": "Bot"})) == ["user", "assistant"]


def test_a_logged_event_is_nobodys_words():
    text = "INFO:root:User: Help\nINFO:root:Intent: help\nINFO:root:Bot: Yes?\nERROR:root:Lost it"
    assert roles(only(file(text, "a.txt"))) == ["user", "system", "assistant", "system"]


def test_titles_separate_conversations_and_are_kept():
    text = "".join(f"# Chat {n}\nDate: today\n{written('User: ', 'Bot: ')}\n" for n in (1, 2))
    found = conversations(file(text, "a.md"))
    assert [(said(each), each.metadata, each.origin.line) for each in found] == [
        (LAMP, {"heading": "# Chat 1\nDate: today"}, 3),
        (LAMP, {"heading": "# Chat 2\nDate: today"}, 9),
    ]


def test_gaps_after_each_exchange_and_rules_after_each_turn_separate_nothing():
    gaps = written("User: ", "Bot: ").replace("\nUser", "\n\nUser")
    for text in (gaps, written("User: ", "Bot: ", "\n\n---\n\n")):
        assert said(only(file(text, "a.txt"))) == LAMP


def test_a_table_under_a_title_with_colons_stays_a_table():
    text = "Customer: Acme\nDate: today\nquestion\tanswer\nWhy?\tBecause."
    assert said(only(file(text, "a.txt"))) == [("user", "Why?"), ("assistant", "Because.")]


def test_a_history_may_be_a_transcript():
    record = {"history": "Human: It flickers.\nAI: Try a bulb.", "input": "Ok", "output": "Bye"}
    assert said(only(jsonl(record))) == LAMP


def test_a_bot_called_system_is_the_assistant():
    spoken = [("SYSTEM" if role == "assistant" else "USER", text) for role, text in LAMP]
    turns = [{"speaker": who, "utterance": text} for who, text in spoken]
    messages = [{"role": who.lower(), "content": text} for who, text in spoken]
    rows = table(["dialogue_id", "speaker", "text"], *(["d", *each] for each in spoken))
    for log in (jsonl({"turns": turns}), jsonl({"messages": messages}), rows):
        assert said(only(log)) == LAMP
    assert roles(only(jsonl({"turns": turns[1:]})))[0] == "assistant"


def test_a_reminder_after_the_question_stays_a_system_message():
    messages = [user("Hello"), {"role": "system", "content": "Be brief."}]
    assert roles(only(jsonl({"messages": messages}))) == ["user", "system"]


HISTORY = [{"role": role, "content": text} for role, text in LAMP]


@pytest.mark.parametrize(
    "record",
    [
        {"request": {"messages": HISTORY[:3]}, "response": {"messages": HISTORY}},
        {"input": {"messages": HISTORY[2:3]}, "output": {"messages": HISTORY}},
        {"messages": HISTORY[:2], "output": HISTORY},
        {"input": "It flickers.", "output": [{"generated_text": HISTORY}]},
    ],
)
def test_a_response_that_repeats_the_history_shows_it_once(record):
    assert said(only(jsonl(record))) == LAMP


def test_a_reply_that_echoes_the_question_is_kept():
    found = only(jsonl({"input": "Hi", "output": [assistant("Hi"), assistant("Again")]}))
    assert len(found.messages) == 3


@pytest.mark.parametrize(("retrieved", "shown"), [(["Old tariff"], "Old tariff"), (None, "Ideal")])
def test_the_documents_are_what_was_retrieved(retrieved, shown):
    case = {"input": "Free?", "actual_output": "No.", "context": ["Ideal"]}
    found = only(jsonl(case | {"retrieval_context": retrieved}))
    assert [each.text for each in found.documents] == [shown]


def test_a_list_reads_back_however_python_or_numpy_printed_it():
    draw = random.Random(7)
    words = ["it's", '"so"', "a' 'b", "]", "} {", "\\", "\n", "退货", "array(", "x" * 70, " "]
    for _ in range(200):
        texts = ["".join(draw.choices(words, k=3)) for _ in range(draw.randint(1, 4))]
        messages = [{"content": text, "parts": texts, "name": None} for text in texts]
        nested = [each | {"parts": np.array(texts, dtype=object)} for each in messages]
        for printed in (texts, np.array(texts), np.array(texts, dtype=object), [*np.array(texts)]):
            assert decoded_cell(str(printed)) == texts
        assert decoded_cell(str(np.array(nested))) == messages


@pytest.mark.parametrize(
    "reply", ["Here it is:\nCustomer: One coffee.\nAgent: Coming up.", "Run\nmysql> SELECT 1;"]
)
def test_a_script_or_another_programs_prompt_stays_in_the_reply(reply):
    text = f"User: Write it.\nAssistant: {reply}\nUser: Thanks\nAssistant: Bye"

    assert [each.content for each in only(file(text, "chat.txt")).messages][1:3] == [
        reply,
        "Thanks",
    ]
