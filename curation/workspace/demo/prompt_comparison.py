"""The demo's comparison of a new prompt with the old one, most of it already reviewed."""

import random
from collections.abc import Sequence

from curation.logs.files.locations import input_file
from curation.logs.options import ReadOptions
from curation.model.label import Submission
from curation.model.people import Actor
from curation.model.queue import QueuePlan
from curation.model.sampling import SamplePlan, Size
from curation.review.arrangement import LEFT, RIGHT, side_on_left
from curation.review.resolution_views import Ruling
from curation.sampling.catalog.scan import Logs
from curation.workspace.core.bundled_files import DEMO_DATA
from curation.workspace.core.context import Context
from curation.workspace.queues.creation import create_queue
from curation.workspace.queues.status import describe_queue
from curation.workspace.review.labels import submit_label
from curation.workspace.review.resolutions import decide, resolving_status

COMPARISON_QUEUE = "new-or-old-prompt"

_READING = ReadOptions(mapping={"reply_a": "new_prompt", "reply_b": "old_prompt"})
# The new prompt is clearer and kinder, but now and then it promises what the policy forbids.
_PLANTED = {f"pair-{number:02}": "b" for number in (3, 9, 16, 20, 30)} | {
    f"pair-{number:02}": "tie" for number in (4, 8, 12, 18, 23, 26, 33)
}
_SLIPS = 0.06
_LEFT_FOR_THE_VISITOR, _LEFT_TO_RESOLVE = 8, 2


def compare_prompts(context: Context, reviewers: Sequence[Actor]) -> None:
    """Two simulated reviewers answer, and the second leaves the last items to the visitor."""
    logs = Logs([input_file(DEMO_DATA / "prompts.csv")], _READING)
    plan = QueuePlan(name=COMPARISON_QUEUE, reviews=2, shown_fields=("expected",))
    create_queue(context, plan, SamplePlan(size=Size.parse("100%"), seed=1), logs)
    ids = [item.id for item in describe_queue(context, COMPARISON_QUEUE).items]
    for reviewer, share in zip(reviewers, (ids, ids[:-_LEFT_FOR_THE_VISITOR]), strict=False):
        for conversation_id in share:
            label = _label(context.key, reviewer, conversation_id)
            submit_label(context.acting_as(reviewer), COMPARISON_QUEUE, label)
    disputed = [item.id for item in resolving_status(context, COMPARISON_QUEUE).items if item.split]
    for each in disputed[_LEFT_TO_RESOLVE:]:
        answers = {"better": _PLANTED.get(each, "a")}
        ruling = Ruling(conversation_id=each, answers=answers, reason="Checked the policy.")
        decide(context, COMPARISON_QUEUE, ruling)


def _label(key: bytes, reviewer: Actor, conversation_id: str) -> Submission:
    rng = random.Random(f"{reviewer.name}/{conversation_id}")
    answer = _PLANTED.get(conversation_id, "a")
    if rng.random() < _SLIPS:
        answer = rng.choice("ab") if answer == "tie" else "tie"
    if answer != "tie":
        answer = LEFT if answer == side_on_left(key, conversation_id, reviewer.name) else RIGHT
    return Submission(
        submission_id=f"simulated-{conversation_id}",
        conversation_id=conversation_id,
        answers={"better": answer},
        seconds=round(rng.lognormvariate(2.6, 0.4), 1),
    )
