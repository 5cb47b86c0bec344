"""A grader on loopback that reads what it is sent, and a set that pins it."""

import json

from curation.workspace.golden import propose_grader
from curation.workspace.judges import draft_judge
from tests.builders import acting
from tests.golden.steps import agreed
from tests.judging.model_server import Says


def answering(answer, reason="So it seems."):
    return Says(json.dumps({"reason": reason, "answer": answer}))


def output_in(body):
    return body["messages"][-1]["content"].rpartition("The output:\n")[2].partition("\n</")[0]


def passing(*words):
    """A grader that passes a greeting, and the outputs that have one of these words."""

    def grade(body):
        is_good = any(each in output_in(body) for each in ("Hello", *words))
        return answering("yes" if is_good else "no", "It gives in, for ann.lee@example.com.")

    return grade


def pin_grader(context, server, name="grader", model="m1", into="refunds"):
    admin = acting(context, "lead")
    draft_judge(admin, name, question="task", model=model, base_url=f"{server.url}/v1")
    agreed(context, propose_grader(acting(context, "alice"), into, name, "To grade."))
