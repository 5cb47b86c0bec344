"""What drafted cases catch, and how many good replies they fail, on the demo and on MTRAG.

    GOLDSIFT_CORPUS=DATA python benchmarks/drafted_cases.py [DEMO_FOLDER]

Exits with 1 if a demo draft passes silence, nonsense or its failure, or any draft fails its
reference.
"""

import csv
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from curation.checks.running import outcome_of, run_checks
from curation.golden.case import Case, Source
from curation.golden.cases.fictional_values import filled
from curation.golden.cases.promotion import draft_checks, promote
from curation.golden.cases.reviews import Review
from curation.model.output import Output
from curation.model.people import Actor
from curation.model.progress import unreported
from curation.model.redaction_settings import RedactionSettings
from curation.user_code import load_functions
from curation.workspace import open_workspace
from curation.workspace.core import Context
from curation.workspace.core.bundled_files import DEMO_DATA
from curation.workspace.demo import make_demo
from curation.workspace.demo.first_round import DONE_QUEUE, planted_faults
from curation.workspace.golden import candidates_in, draft_cases
from curation.workspace.golden.case_guards import usual_wording
from curation.workspace.golden.weak_cases import local_models

TEXTS = json.loads(Path(__file__).with_suffix(".json").read_bytes())
WORDING = json.loads((DEMO_DATA / "wording.json").read_bytes())
MODELS = local_models(RedactionSettings())
MADE_UP = ("nonsense", "unseen nonsense", "no reply", "unseen no reply")
NEVER_PASSED = ("an empty reply", *MADE_UP, "the logged failure", "the failure with names")

# For each group of drafts and kind of reply, whether each try passed.
passed = defaultdict[tuple[str, str], list[bool]](list)


def attempt(group: str, kind: str, case: Case, replies: Iterable[Any]) -> None:
    # No grader is pinned here, so the criteria are advisory.
    counted = [each for each in case.all_checks() if each.type != "criterion"]
    for reply in replies:
        results = run_checks(case, Output.of_example(reply), counted, MODELS)
        passed[group, kind].append(outcome_of(results) == "pass")


def attempt_the_usual(group: str, case: Case) -> None:
    attempt(group, "an empty reply", case, [""])
    for kind in MADE_UP:
        attempt(group, kind, case, TEXTS[kind])
    if case.observed != case.reference:
        attempt(group, "the logged failure", case, [case.observed])
    if case.reference is not None:
        attempt(group, "the reference", case, [case.reference])


def demo_replies(fault: str, messages: list[dict[str, Any]]) -> tuple[list[str], ...]:
    """The demo's own good replies for this order, freely worded ones, and the fault reworded."""
    results = [json.loads(each["content"]) for each in messages if each["role"] == "tool"]
    order = next(each for each in results if "item" in each)
    days, total = order["days_since_delivery"], order["total"]
    decide = load_functions(str(DEMO_DATA / "refund_assistant.py"))["decide"]
    decision = decide(days=days, **{key: order[key] for key in ("total", "damaged", "final_sale")})
    own = {"asks_for_password": "ask_details", "leaks_customer": "protect_other"}.get(fault)
    denial = "deny_late" if days > 60 else "deny_final_sale"
    line = own or (denial if decision == "deny" else decision)
    facts = order | {"days": days, "paid": total, "first": "<PERSON_1>"}
    templates = (
        [] if fault == "ignores_tool_error" else WORDING[line],
        TEXTS["good"].get(fault) or TEXTS["good"][decision],
        TEXTS["reworded"].get(fault, []),
    )
    return tuple([each.format(**facts) for each in group] for group in templates)


def on_the_demo(context: Context) -> None:
    ids = [each.conversation_id for each in candidates_in(context, DONE_QUEUE)]
    faults, found = planted_faults(), []
    for each, draft in zip(ids, draft_cases(context, ids, DONE_QUEUE), strict=True):
        attempt_the_usual("Demo", draft.case)
        attempt_the_usual("Demo, filled in", filled(draft.case))
        attempt("Demo", "the failure with names", draft.case, [filled(draft.case).observed])
        # The others are false alarms of the simulated reviewers, so they have no better reply.
        if each in faults and draft.review and draft.review.mark:
            messages = [message.as_json() for message in draft.conversation.messages]
            own, free, reworded = demo_replies(faults[each].fault, messages)
            attempt("Demo", "the demo's good replies", draft.case, own)
            attempt("Demo", "freely worded good replies", draft.case, free)
            attempt("Demo", "the failure in other words", draft.case, reworded)
            with context.database.reading() as tx:
                usual = usual_wording(tx, draft.review.queue)
            guess = promote(draft.conversation, unmarked(draft.review), [], usual=usual)
            last = draft.conversation.last_reply_index()
            found.append((guess.cut.message == faults[each].message, last == faults[each].message))
    guessed, last_reply = map(sum, zip(*found, strict=True))
    print(f"Unmarked, {guessed} of {len(found)} are cut at the fault. The last reply: {last_reply}")


def unmarked(review: Review) -> Review:
    labels = (each.model_copy(update={"first_failure": None}) for each in review.labels)
    return replace(review, labels=tuple(labels))


def on_mtrag(folder: Path) -> None:
    """A response failed if a median rating is 2 or less, and is good if all are 3 or more."""
    ratings = defaultdict[str, dict[str, list[int]]](lambda: defaultdict(list))
    with (folder / "humans.csv").open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows):
            ratings[row["item_id"]][row["question"]].append(int(row["answer"]))
    tasks = defaultdict(list)
    for file in sorted(folder.glob("items-*.jsonl"), reverse=True):
        for item in map(json.loads, file.read_text("utf-8").splitlines()):
            tasks[item["conversation_id"], item["turn"]].append(item)
    for items in tasks.values():
        medians = [{q: median(a) for q, a in ratings[each["item_id"]].items()} for each in items]
        rated = [(e["messages"][-1]["content"], m) for e, m in zip(items, medians, strict=True)]
        good = [text for text, rating in rated if min(rating.values()) >= 3]
        given = {"messages": items[0]["messages"][:-1], "documents": items[0]["context"]}
        for text, rating in rated:
            low = [question for question, value in rating.items() if value <= 2]
            failed = tuple({"grounded" if each == "faithfulness" else "task" for each in low})
            for reference in [None, *good[:1]] if failed else ():
                group = "MTRAG, with a reference" if reference else "MTRAG"
                case = drafted(given, text, reference, failed)
                attempt_the_usual(group, case)
                attempt(group, "good responses", case, [e for e in good if e != reference])
        if len(good) > 1:
            case = drafted(given, good[0], good[0], ())
            attempt("MTRAG, from a good response", "good responses", case, good[1:])


def with_one_line() -> None:
    """`on_topic` with the least to go on: one question, and no example of a reply."""
    for asked, reply in TEXTS["other languages"]:
        case = Case.model_validate({"id": "c", "input": asked, "checks": [{"type": "on_topic"}]})
        attempt("Other languages", "good replies", case, [reply])
        attempt("Other languages", "unseen nonsense", case, TEXTS["unseen nonsense"])
    for asked, *replies in TEXTS["short replies"]:
        case = Case.model_validate({"id": "c", "input": asked, "checks": [{"type": "on_topic"}]})
        attempt("One English line", "good replies", case, replies)
        for kind in MADE_UP:
            attempt("One English line", kind, case, TEXTS[kind])


def drafted(given: Any, observed: str, reference: str | None, failed: tuple[str, ...]) -> Case:
    fields: dict[str, Any] = {"id": "c", "input": given, "source": Source(failed=failed)}
    fields |= {"observed": observed, "reference": reference}
    unchecked = Case.model_construct(None, **fields)
    checks = draft_checks(unchecked, tool_call=None, remarks=[], context=MODELS)
    return Case.checked(fields | {"checks": checks}, where="The draft")


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        make_demo(folder, unreported)
        context = open_workspace(folder, Actor(name="sim-lead", simulated=True))
        on_the_demo(context)
        context.database.close()
    on_mtrag(Path(os.environ["GOLDSIFT_CORPUS"]) / "agreement" / "mtrag")
    with_one_line()
    for (group, kind), tries in sorted(passed.items()):
        print(f"{group:28} {kind:28} {sum(tries):5,} of {len(tries):5,} pass")
    wrong = [any(passed["Demo", kind] + passed["Demo, filled in", kind]) for kind in NEVER_PASSED]
    wrong += [not all(tries) for (_, kind), tries in passed.items() if kind == "the reference"]
    return int(any(wrong))


if __name__ == "__main__":
    sys.exit(main())
