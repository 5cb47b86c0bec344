"""Random walks through the workflow, beside a plain model of what the rules allow."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import pytest

from curation.errors import GoldsiftError
from curation.golden.releases.loader import verify_release
from curation.workspace.golden import (
    ProposalRequest,
    approved_cases,
    decisions,
    propose,
    release,
    revise,
)
from tests.builders import acting, conversation, label, make_queue
from tests.golden.steps import case, erase_golden, lines_in

NAMES = ["ann", " ANN", "ben", "Ben ", "cy"]
IDS = ["a", "b", "c", "d"]
LOGGED = "It ships tomorrow."


@dataclass
class Open:
    """`cases` maps an id to the case and to how often that id had changed when it was written."""

    authors: set = field(default_factory=set)
    cases: dict = field(default_factory=dict)
    revision: int = 0


class Walk:
    def __init__(self, context, seed):
        self.context, self.chance = context, Random(seed)
        self.cases, self.changes, self.open = {}, dict.fromkeys(IDS, 0), {}
        self.failed, self.erased = set(), set()
        self.files, self.bytes_of, self.steps = {}, {}, 0
        self.seen = set()
        make_queue(context, conversations=[conversation(f"log-{each}") for each in IDS])

    def attempt(self, use_case, name, *arguments, **options):
        with suppress(GoldsiftError):
            return use_case(acting(self.context, name), *arguments, **options)

    def some_cases(self):
        self.steps += 1
        return [
            case(
                case_id,
                input=f"text-{case_id}",
                expect={"step": self.steps},
                reference=self.chance.choice([None, "It ships today.", LOGGED]),
                status=self.chance.choice(["active", "active", "quarantined", "retired"]),
                source={"conversation": f"log-{case_id}"},
            )
            for case_id in self.chance.sample(IDS, self.chance.randint(1, 2))
        ]

    def is_barred(self, each):
        expects_failure = each.reference == LOGGED and each.id in self.failed
        return expects_failure and each.status != "retired"

    def write(self):
        name, cases = self.chance.choice(NAMES), self.some_cases()
        target = self.chance.choice([None, None, *list(self.open)[-1:]])
        entry = self.open.get(target, Open())
        merged = entry.cases | {each.id: (each, self.changes[each.id]) for each in cases}
        made = self.attempt(
            revise if target else propose, name, target or "s", ProposalRequest("r", cases)
        )
        assert (made is None) == any(self.is_barred(each) for each, _ in merged.values())
        if made:
            self.open[made.id] = Open(
                entry.authors | {name.strip().lower()}, merged, entry.revision + 1
            )

    def may_approve(self, proposal, name, revision):
        entry = self.open.get(proposal)
        return (
            entry is not None
            and name.strip().lower() not in entry.authors
            and revision == entry.revision
            and all(
                self.changes[i] == base and not self.is_barred(c)
                for i, (c, base) in entry.cases.items()
            )
        )

    def approve_two_at_once(self):
        def ask():
            proposal = self.chance.choice(list(self.open)[-3:])
            revision = self.open[proposal].revision - (self.chance.random() < 0.15)
            return proposal, self.chance.choice(NAMES), revision

        asked = [ask(), ask()] if self.open else []
        with ThreadPoolExecutor(2) as pool:
            done = list(
                pool.map(
                    lambda a: self.attempt(decisions.approve, a[1], a[0], revision=a[2]), asked
                )
            )
        # Whichever went through must have been allowed, and the other must not be afterwards.
        for request, result in sorted(zip(asked, done, strict=True), key=lambda pair: not pair[1]):
            assert self.may_approve(*request) == bool(result)
            self.seen.add(("approve", bool(result)))
            for case_id, (each, _) in self.open.pop(request[0]).cases.items() if result else ():
                self.cases[case_id], self.changes[case_id] = each, self.changes[case_id] + 1

    def reject(self):
        for proposal in list(self.open)[:1]:
            assert self.attempt(decisions.reject, self.chance.choice(NAMES), proposal, "No.")
            del self.open[proposal]
            assert not self.attempt(decisions.approve, "dee", proposal)

    def fail_in_review(self):
        self.failed.add(case_id := self.chance.choice(IDS))
        label(self.context, "rita", f"log-{case_id}", answers={"task": "no"})

    def erase(self):
        if self.erased or not self.files:
            return
        self.erased.add(case_id := self.chance.choice(IDS))
        erase_golden(self.context, [f"log-{case_id}"])
        self.cases.pop(case_id, None)
        for entry in self.open.values():
            entry.revision += entry.cases.pop(case_id, None) is not None
        self.open = {key: entry for key, entry in self.open.items() if entry.cases}
        for folder, lines in self.files.items():
            if case_id in lines and folder.exists():
                lines[case_id] = lines_in(folder)[case_id]
                assert lines[case_id].keys() == {"id", "status", "erased"}

    def live(self):
        return {i: c.expect for i, c in sorted(self.cases.items()) if c.status != "retired"}

    def release(self):
        made = self.attempt(release, "ann", "s")
        is_barred = any(map(self.is_barred, self.cases.values()))
        assert (made is None) == (is_barred or not (self.live() or self.files))
        if made is None:
            return
        self.seen.add("release")
        lines = lines_in(made.path)
        assert {i: line["expect"] for i, line in lines.items()} == self.live()
        assert not any(
            line.get("reference") == LOGGED for i, line in lines.items() if i in self.failed
        )
        assert made.version == len(self.files) + (not made.unchanged)
        data = (made.path / "cases.jsonl").read_bytes()
        assert self.bytes_of.setdefault(str(self.live()), data) == data
        self.files[made.path] = lines
        if self.chance.random() < 0.2:
            shutil.rmtree(made.path)

    def check(self):
        if self.cases:
            assert {
                each.id: each.expect for each in approved_cases(self.context, "s")
            } == self.live()
        for folder, lines in self.files.items():
            assert not folder.exists() or (lines_in(folder), verify_release(folder).problems) == (
                lines,
                [],
            )


@pytest.mark.parametrize("seed", range(4))
def test_no_walk_gets_around_the_rules_of_approval_and_release(context, seed):
    walk = Walk(context, seed)
    steps = {
        walk.write: 12,
        walk.approve_two_at_once: 10,
        walk.release: 5,
        walk.reject: 1,
        walk.fail_in_review: 1,
        walk.erase: 1,
    }
    for step in walk.chance.choices(list(steps), list(steps.values()), k=80):
        step()
        walk.check()
    assert walk.seen == {("approve", True), ("approve", False), "release"}
