import pytest

from tests.agents.runs import REFUSAL, RUN
from tests.builders import conversation, label, make_queue


@pytest.fixture
def logged(context):
    """`run` and `refusal` passed review. `bad` failed at the voucher."""
    runs = {"run": RUN, "refusal": REFUSAL, "bad": RUN}
    make_queue(context, conversations=[conversation(k, messages=v) for k, v in runs.items()])
    label(context, "ann", "run")
    label(context, "ann", "refusal")
    mark = {"message": 10, "tool_call": 0}
    label(context, "ann", "bad", answers={"policy": "no"}, first_failure=mark)
    return context
