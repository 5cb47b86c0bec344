"""What every screen needs: who is acting, errors, links, progress and the choice of a queue."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn
from urllib.parse import urlencode

import streamlit as st

from curation.errors import GoldsiftError
from curation.model.progress import ReportProgress
from curation.model.rubric import DEFAULT_RUBRIC
from curation.workspace.core import Context
from curation.workspace.review import present_queue_name, reviewed_queue_names, rubric_names
from review_app.current_user import acting_context
from review_app.navigation import SCREENS
from review_app.widgets.address import change_address
from review_app.widgets.app_wording import in_app_words
from review_app.widgets.conversation import show_conversation as show_conversation
from review_app.widgets.literal_text import literal as literal
from review_app.widgets.page_memory import stop as stop

_REDRAW_SECONDS = 0.1


def current_context() -> Context:
    return acting_context(st.context.cookies)


@contextmanager
def errors_shown_inline() -> Iterator[None]:
    """Show a user's error where it happened, and continue after the block."""
    try:
        yield
    except GoldsiftError as error:
        st.error(literal(in_app_words(error)))


def show_unexpected_error(error: Exception) -> bool:
    """Show a short message. Returning True tells Streamlit to hide its traceback."""
    if isinstance(error, GoldsiftError):
        st.error(literal(in_app_words(error)))
    else:
        st.error(
            "Something went wrong on this screen. Reload the page to try again. "
            "If it happens again, tell whoever runs Goldsift. Its log shows where it happened."
        )
    return True


def link_to(screen: str, label: str, *, icon: str | None = None, **parameters: str) -> None:
    """Link to a screen by its folder's name, by default with its icon. The label is escaped."""
    page = SCREENS[screen].page()
    st.page_link(page, label=literal(label), icon=icon or page.icon, query_params=parameters)


def go_to(screen: str, **parameters: str) -> NoReturn:
    st.switch_page(SCREENS[screen].page(), query_params=parameters)


def screen_url(screen: str, **parameters: str) -> str:
    """A screen's address, for a table's link column, a link button or a component."""
    return SCREENS[screen].path + (f"?{urlencode(parameters)}" if parameters else "")


def remember_choice(parameter: str, choice: str) -> None:
    """Make this what `pick` starts on, on a screen whose address does not say."""
    st.session_state[f"last:{parameter}"] = choice


def pick(label: str, options: Sequence[str], *, parameter: str, anew: bool = False) -> str:
    """A select box over at least one option, whose choice is kept in the page's address.

    With `anew`, a new choice drops the address's other choices, which were made within the old one.
    """
    key, asked = f"pick:{parameter}", st.query_params.get(parameter)
    wanted = (asked or st.session_state.get(f"last:{parameter}", "")).casefold()
    chosen = next((each for each in options if each.casefold() == wanted), options[0])
    if asked and chosen.casefold() != wanted:
        st.warning(literal(f"There is no '{asked}' to show here, so this is '{chosen}'."))
    st.session_state[key] = chosen
    remember_choice(parameter, chosen)
    if asked != chosen:
        st.query_params[parameter] = chosen

    def keep_in_address() -> None:
        dropped = dict.fromkeys(st.query_params if anew else ())
        change_address(dropped | {parameter: st.session_state[key]})

    st.selectbox(label, options, key=key, on_change=keep_in_address, width=360)
    return chosen


def queue_in_address(context: Context) -> str:
    """The queue that the address names, if any. An earlier name is replaced by the present one."""
    asked = st.query_params.get("queue", "")
    if asked and (present := present_queue_name(context, asked)) and present != asked:
        st.query_params["queue"] = asked = present
    return asked


def pick_queue(context: Context, *, anew: bool = False) -> str:
    """Ask for a queue, leaving out practice queues. If there is none, say so and stop."""
    names = reviewed_queue_names(context, queue_in_address(context))
    if not names:
        st.info("There is no queue to show yet. A queue is a sample of your logs to review.")
        if context.actor.holds("curator"):
            link_to("add_logs", "Add logs and make a queue")
        stop()
    return pick("Queue", names, parameter="queue", anew=anew)


def rubric_choices(context: Context) -> list[str]:
    return sorted(rubric_names(context), key=lambda name: name != DEFAULT_RUBRIC)


@contextmanager
def progress_shown() -> Iterator[ReportProgress]:
    """Show a progress bar during the block. Call what it yields only from the screen's thread."""
    place = st.empty()
    shown_stage, shown_at = "", 0.0

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal shown_stage, shown_at
        if stage != shown_stage or time.monotonic() - shown_at >= _REDRAW_SECONDS:
            shown_stage, shown_at = stage, time.monotonic()
            count = f"{done:,} of {total:,}" if total else f"{done:,}"
            place.progress(min(done / total, 1.0) if total else 0.0, literal(f"{stage}: {count}"))

    try:
        yield report
    finally:
        place.empty()
