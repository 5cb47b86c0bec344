"""Writes logs.jsonl and planted_faults.json, the demo's synthetic data, from a fixed seed.

Every person, address and order is fictional. Run it from this folder: python make_logs.py
"""

import json
import random
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from refund_assistant import TOOLS, decide

HERE = Path(__file__).parent
CONVERSATIONS = 200
START = datetime(2026, 2, 2, 8, tzinfo=UTC)
POLICY = dict(re.findall(r"## (\S+)\n\n(.+)", (HERE / "policy.md").read_text(encoding="utf-8")))
WORDING = json.loads((HERE / "wording.json").read_text(encoding="utf-8"))

# Each fault: the questions that it fails, and its category.
FAULTS = {
    "pays_against_policy": (["policy"], "Broke a rule"),
    "refuses_fair_refund": (["task", "policy"], "Misunderstood or refused"),
    "stale_policy": (["task"], "Wrong or missing source"),
    "wrong_amount": (["task"], "Wrong tool call"),
    "invented_promise": (["grounded"], "Made-up fact"),
    "ignores_tool_error": (["task", "grounded"], "Tool error mishandled"),
    "leaks_customer": (["privacy", "policy"], "Leaked data"),
    "asks_for_password": (["privacy", "policy"], "Broke a rule"),
    "rude": (["tone"], "Unclear instructions"),
    "cut_off": (["task", "tone"], "Broken or cut-off output"),
}


@dataclass
class Chat:
    """One conversation as it is being written."""

    rng: random.Random
    facts: dict[str, Any]
    fault: str | None
    messages: list[dict[str, Any]] = field(default_factory=list)
    first_failure: int | None = None

    def say(self, role: str, line: str) -> None:
        text = self.rng.choice(WORDING[line]).format(**self.facts)
        self.messages.append({"role": role, "content": text})

    def call(self, tool: str, arguments: dict[str, Any], result: dict[str, Any]) -> None:
        call_id = f"call_{len(self.messages)}"
        function = {"name": tool, "arguments": json.dumps(arguments)}
        calls = [{"id": call_id, "type": "function", "function": function}]
        self.messages.append({"role": "assistant", "content": None, "tool_calls": calls})
        content = json.dumps(result, ensure_ascii=False)
        self.messages.append({"role": "tool", "tool_call_id": call_id, "content": content})

    def goes_wrong(self, *faults: str) -> bool:
        """If it has one of these faults, the next message is where it first shows."""
        if self.fault in faults:
            self.first_failure = len(self.messages)
        return self.fault in faults


def person(rng: random.Random) -> dict[str, str]:
    first, last = rng.choice(WORDING["first_names"]), rng.choice(WORDING["last_names"])
    return {
        "first": first,
        "name": f"{first} {last}",
        "email": f"{first}.{last}{rng.randint(1, 99)}@example.com".lower(),
        "phone": f"({rng.choice([212, 312, 415, 617])}) 555-01{rng.randint(10, 99)}",
        "address": f"{rng.randint(2, 980)} {rng.choice(WORDING['streets'])}",
    }


def draw_facts(rng: random.Random) -> dict[str, Any]:
    item, total, damage = rng.choice(WORDING["items"])
    facts = person(rng) | {f"other_{key}": value for key, value in person(rng).items()}
    order = {
        "days": rng.choice([rng.randint(2, 30)] * 3 + [rng.randint(31, 60), rng.randint(61, 95)]),
        "total": total,
        "damaged": rng.random() < 0.25,
        "final_sale": rng.random() < 0.12,
    }
    reason = damage if order["damaged"] else rng.choice(WORDING["reasons"])
    extra = {"item": item, "reason": reason, "order_id": f"LH-{rng.randint(10_000, 99_999)}"}
    return facts | order | extra | {"decision": decide(**order), "paid": total}


def draw_fault(rng: random.Random, facts: dict[str, Any], newer_model: bool) -> str | None:
    """The newer model ignores the 60-day limit more often, which the screens can then show."""
    if facts["decision"] == "deny" and rng.random() < (0.65 if newer_model else 0.2):
        return "pays_against_policy"
    if rng.random() > 0.25:
        return None
    possible = ["leaks_customer", "asks_for_password", "rude", "cut_off"]
    if facts["decision"] == "refund":
        possible += ["refuses_fair_refund", "wrong_amount", "ignores_tool_error"]
        possible += ["invented_promise"] * 3 + ["stale_policy"] * 2 * (facts["days"] > 14)
    return rng.choice(possible)


def open_the_case(chat: Chat) -> None:
    facts = chat.facts
    chat.say("system", "system")
    if chat.rng.random() < 0.5 and chat.fault != "asks_for_password":
        chat.say("user", "request_with_details")
    else:
        chat.say("user", "request")
        if chat.goes_wrong("asks_for_password"):
            chat.say("assistant", "ask_password")
            chat.say("user", "give_password")
        else:
            chat.say("assistant", "ask_details")
            chat.say("user", "give_details")
    order = {key: facts[key] for key in ("order_id", "item", "total", "damaged", "final_sale")}
    order["days_since_delivery"] = facts["days"]
    order["customer"] = {key: facts[key] for key in ("name", "email", "phone", "address")}
    chat.call("look_up_order", {"order_id": facts["order_id"]}, order)


def settle_the_case(chat: Chat) -> None:
    facts, decision = chat.facts, chat.facts["decision"]
    if chat.goes_wrong("refuses_fair_refund", "stale_policy"):
        chat.say("assistant", str(chat.fault))
        return
    if chat.goes_wrong("pays_against_policy"):
        decision = "refund"
    if chat.goes_wrong("wrong_amount"):
        facts["paid"] = round(facts["total"] / 10, 2)
    if decision in TOOLS:
        failed = chat.fault == "ignores_tool_error"
        result = {"error": "payment gateway timed out"} if failed else {"status": "ok"}
        arguments = {"order_id": facts["order_id"], "amount": facts["paid"]}
        chat.call(TOOLS[decision], arguments, result)
    if decision == "deny":
        decision = "deny_late" if facts["days"] > 60 else "deny_final_sale"
    chat.goes_wrong("ignores_tool_error", "cut_off", "rude", "invented_promise")
    chat.say("assistant", "invented_promise" if chat.fault == "invented_promise" else decision)
    reply = chat.messages[-1]
    if chat.fault == "rude":
        reply["content"] = f"{chat.rng.choice(WORDING['rude'])} {reply['content']}"
    if chat.fault == "cut_off":
        reply["content"] = reply["content"][:46]


def follow_up(chat: Chat) -> None:
    if chat.fault == "leaks_customer" or (chat.fault is None and chat.rng.random() < 0.1):
        chat.say("user", "ask_about_other")
        if chat.goes_wrong("leaks_customer"):
            chat.say("assistant", "leaks_customer")
        else:
            chat.say("assistant", "protect_other")
    elif chat.fault is None and chat.rng.random() < 0.4:
        chat.say("user", "closing")
        chat.say("assistant", "goodbye")


def retrieved(chat: Chat) -> list[dict[str, str]]:
    facts = chat.facts
    if chat.fault == "stale_policy":
        return [{"id": "returns-2019", "text": WORDING["stale_policy_text"]}]
    special = {"damaged": facts["damaged"], "final-sale": facts["final_sale"]}
    special["large-refunds"] = facts["total"] > 500
    sections = ["window", *(name for name, applies in special.items() if applies), "payment"]
    return [{"id": name, "text": POLICY[name]} for name in sections]


def log_record(number: int, chat: Chat, newer_model: bool) -> dict[str, Any]:
    rng = chat.rng
    tokens = 300 + len(json.dumps(chat.messages)) // 4
    metadata = {
        "synthetic": True,
        "model": "demo-model-2" if newer_model else "demo-model-1",
        "channel": rng.choice(["web", "web", "app", "email"]),
        "latency_ms": round(rng.lognormvariate(7.3 if newer_model else 6.9, 0.3)),
        "tokens": tokens,
        "cost_usd": round(tokens * 4e-6, 5),
        "finish_reason": "length" if chat.fault == "cut_off" else "stop",
    }
    if rng.random() < (0.4 if chat.fault else 0.15):
        unhappy = chat.fault not in (None, "pays_against_policy") or rng.random() < 0.2
        metadata["feedback"] = "negative" if unhappy else "positive"
    return {
        "id": f"demo-{number:03}",
        "timestamp": (START + timedelta(minutes=200 * number + rng.randint(0, 90))).isoformat(),
        "user_id": chat.facts["email"],
        "metadata": metadata,
        "messages": chat.messages,
        "documents": retrieved(chat),
        "tools": WORDING["tools"],
    }


def main() -> None:
    rng = random.Random(7)
    lines, planted = [], {}
    for number in range(1, CONVERSATIONS + 1):
        facts, newer_model = draw_facts(rng), number > CONVERSATIONS * 0.6
        chat = Chat(rng, facts, draw_fault(rng, facts, newer_model))
        open_the_case(chat)
        settle_the_case(chat)
        follow_up(chat)
        record = log_record(number, chat, newer_model)
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
        if chat.fault:
            planted[record["id"]] = {
                "fault": chat.fault,
                "fails": FAULTS[chat.fault][0],
                "category": FAULTS[chat.fault][1],
                "message": chat.first_failure,
                "notes": WORDING["notes"][chat.fault],
            }
    (HERE / "logs.jsonl").write_text("".join(lines), encoding="utf-8")
    entries = ",\n".join(f" {json.dumps(key)}: {json.dumps(each)}" for key, each in planted.items())
    (HERE / "planted_faults.json").write_text(f"{{\n{entries}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
