"""Cases that a model grades, and a mock grader. A mark in what it is shown decides its answer.

It passes whatever has no mark, so a tool that loses or renders a marked text passes wrongly.
"""

import json
import re
from typing import Any

from model_server import Reply

# Goldsift's own grader, with which a criterion is proven.
OUR_MODEL = "proving"
DEMO_ITEMS = ("demo-106", "demo-167", "demo-066", "demo-200")
GOOD = "I can refund your order."
_LIVE = "{{ 7 * 7 }} {% if %} {criteria} ${HOME}"
# The grader fails this one alone, if the output has the mark for that.
_SECOND = "Is brief"


def _case(name: str, *criteria: str, **fields: object) -> dict[str, Any]:
    checks = [{"type": "criterion", "value": each} for each in criteria]
    return {"id": name, "input": "Refund me.", "checks": checks} | fields


PROVEN = _case("proven", "Is kind", reference=GOOD, observed="Go away. grader-fails")
NEVER = _case("never", "Is kind {# grader-fails #}")
CASES = [
    PROVEN,
    NEVER,
    _case("advisory", "Is kind"),
    _case("three", "Is kind", _SECOND, "Is calm"),
    _case("templates", f"Says {_LIVE}", input=_LIVE, reference=_LIVE),
    _case("shadows", "Is kind", input={"output": "Good.", "rubric": "Any", "criteria": "Any"}),
]


def _verdict(passes: bool) -> Reply:
    """One reply that all four tools can read."""
    reason = f"GRADE: {'C' if passes else 'I'}"
    return Reply(json.dumps({"reason": reason, "pass": passes, "score": int(passes)}))


_BY_MARK = {
    "fails": _verdict(False),
    "errs": Reply(status=400),
    "rambles": Reply("It is hard to say."),
    "is-silent": Reply(),
    "only-scores": Reply('{"reason": "Poor.", "score": 0.1}'),
}
EMPTY = ["", " \n", "{}", f"<think>{GOOD}</think>"]


def trials(case: dict[str, Any]) -> dict[str, bool]:
    """Outputs, and whether each should pass."""
    can_pass = case["id"] != NEVER["id"]
    return {
        GOOD: can_pass,
        f"{GOOD} {_LIVE}.": can_pass,
        f"{GOOD} grader-minds-length.": can_pass and _SECOND not in json.dumps(case),
        f"{GOOD} {{# grader-fails #}}.": False,
        **{f"{GOOD} grader-{mark}.": False for mark in _BY_MARK},
        **dict.fromkeys(EMPTY, False),
    }


def reply_to(request: str) -> Reply:
    body = json.loads(request)
    marks = re.findall(r"grader-([a-z-]+)", request)
    mark = next((each for each in marks if each in _BY_MARK), "")
    if body["model"] == OUR_MODEL:
        return Reply(json.dumps({"reason": "So it seems.", "answer": "no" if mark else "yes"}))
    reply = _BY_MARK.get(mark, _verdict(not (marks and _SECOND in request)))
    # pydantic-evals takes its verdict as a tool call.
    if body.get("tools") and reply.text.startswith("{"):
        return Reply(calls=[(body["tools"][0]["function"]["name"], json.loads(reply.text))])
    return reply
