"""The screens, their sections, and the role that each needs."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from curation.model.people import AccessRole, Actor

HOME = "queues"


@dataclass(frozen=True)
class Screen:
    name: str
    title: str
    icon: str
    role: AccessRole = "curator"

    @property
    def path(self) -> str:
        return "/" if self.name == HOME else "/" + self.name.replace("_", "-")

    def page(self, *, listed: bool = True) -> st.Page:
        return st.Page(
            Path(__file__).parent / "screens" / self.name / "screen.py",
            title=self.title,
            icon=f":material/{self.icon}:",
            url_path=self.name.replace("_", "-"),
            default=self.name == HOME,
            visibility="visible" if listed else "hidden",
        )

    def page_for(self, actor: Actor) -> st.Page:
        """The page. A reporter's screen is hidden from the menu of those who have other screens."""
        return self.page(listed=self.role != "reporter" or actor.role == "reporter")

    def refusal_for(self, actor: Actor) -> st.Page:
        """A page that names the role that this screen needs, instead of "page not found"."""

        def say_what_it_needs() -> None:
            st.title(self.title, anchor=False)
            st.info(f"This screen needs the role {self.role}, and yours is {actor.role}.")

        address = self.path.removeprefix("/")
        return st.Page(say_what_it_needs, title=self.title, url_path=address, visibility="hidden")


SECTIONS = {
    "Review": (
        Screen("queues", "Queues", "stacks", "reviewer"),
        Screen("review", "Review", "rate_review", "reviewer"),
        Screen("resolve", "Resolve", "balance"),
        Screen("flag", "Flag", "flag", "reporter"),
    ),
    "Logs": (
        Screen("add_logs", "Add logs", "upload"),
        Screen("conversations", "Conversations", "forum"),
        Screen("traffic", "Traffic", "monitoring"),
    ),
    "Results": (
        Screen("failures", "Failures", "report"),
        Screen("pass_rate", "Pass rate", "percent"),
        Screen("agreement", "Agreement", "handshake"),
        Screen("judges", "Judges", "gavel"),
    ),
    "Golden sets": (
        Screen("golden", "Golden sets", "verified"),
        Screen("propose", "Propose", "add_notes"),
        Screen("inbox", "Inbox", "inbox"),
        Screen("runs", "Runs", "checklist"),
    ),
    "Set-up": (
        Screen("rubrics", "Rubrics", "rule"),
        Screen("categories", "Categories", "label"),
        Screen("privacy", "Privacy", "shield"),
        Screen("people", "People", "group", "admin"),
        Screen("audit", "Audit", "history", "admin"),
    ),
}


def sections_for(actor: Actor) -> dict[str, list[st.Page]]:
    """The actor's pages, by section. If they lack the home screen, their first page is home."""
    sections = {
        title: [screen.page_for(actor) for screen in screens if actor.holds(screen.role)]
        for title, screens in SECTIONS.items()
    }
    above = (each for some in SECTIONS.values() for each in some if not actor.holds(each.role))
    sections["Review"] += [each.refusal_for(actor) for each in above if each.name != HOME]
    return {title: pages for title, pages in sections.items() if pages}


def screen_named(name: str) -> Screen:
    return next(
        screen for section in SECTIONS.values() for screen in section if screen.name == name
    )
