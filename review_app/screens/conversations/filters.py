"""The search form. Its filters and page live in the address, and what is typed never does.

Typed text may be a person's name, and an address ends up in histories and in proxies' logs.
"""

from collections.abc import Callable, Sequence

import streamlit as st

from curation.model.search import NOT_SEARCHED, Search
from curation.workspace.conversations import LAST_PAGE, metadata_choices
from curation.workspace.core import Context
from curation.workspace.review import queue_names
from review_app.widgets.address import ask_for_days
from review_app.widgets.drafts import Draft
from review_app.widgets.page import literal

_IN_ADDRESS = ("since", "until", "queue", "labels", "split", "key", "value", "page")
_LABELLED = {"labelled": True, "unlabelled": False}


def filters_in_address() -> dict[str, str]:
    return {name: value for name in _IN_ADDRESS if (value := st.query_params.get(name))}


def ask_for_search(context: Context, draft: Draft) -> Search:
    text = st.text_input(
        "Search",
        placeholder='Words, a "phrase" or an id',
        icon=":material/search:",
        max_chars=500,
        key=draft.key("text"),
        on_change=_set_filters,
        autocomplete="off",
        label_visibility="collapsed",
    )
    metadata = metadata_choices(context)
    filters = st.container(
        horizontal=True, vertical_alignment="bottom", gap="xsmall", key="gs-filters"
    )
    with filters:
        fields = {
            "text": text,
            **ask_for_days(filters),
            "queue": _choose(draft, "Queue", "queue", queue_names(context)),
            "labelled": _LABELLED.get(_choose(draft, "Labels", "labels", list(_LABELLED)) or ""),
            "split": _choose(draft, "Split", "split", ["dev", "test"]),
        }
        key = _choose(draft, "Metadata", "key", list(metadata), value=None)
        value = key and _ask_for_value(draft, key, metadata.get(key, []))
    st.caption(literal(NOT_SEARCHED))
    return Search.checked(fields | {"metadata": {key: value} if value else {}}, where="The search")


def page_number() -> int:
    asked = st.query_params.get("page", "")
    return min(max(int(asked[:9]), 1), LAST_PAGE) if asked.isdecimal() else 1


def offer_pages(draft: Draft, count: int) -> None:
    """The control stays if the list has shrunk, so that there is a way back."""
    if (count := max(count, page_number())) > 1:
        key = draft.control("page")
        st.session_state[key] = page_number()
        st.pagination(count, key=key, on_change=_keeper(key, "page"))


def _choose(
    draft: Draft, label: str, parameter: str, options: Sequence[str], **cleared: None
) -> str | None:
    key, chosen = draft.control(parameter), st.query_params.get(parameter) or None
    _show_choice(label, key, options, chosen, _keeper(key, parameter, **cleared))
    return chosen


def _ask_for_value(draft: Draft, field: str, stored: Sequence[str]) -> str | None:
    """A stored value is redacted. A typed one, such as an end user's id, stays in the draft."""
    key = draft.control("value", field)

    def keep() -> None:
        value = st.session_state[key]
        draft.data[field] = None if value in stored else value
        _set_filters(value=value if value in stored else None)

    chosen: str | None = st.query_params.get("value") or draft.data.get(field)
    _show_choice("Value", key, stored, chosen, keep, may_type=True)
    return chosen


def _show_choice(
    label: str,
    key: str,
    options: Sequence[str],
    chosen: str | None,
    keep: Callable[[], None],
    may_type: bool = False,
) -> None:
    st.session_state[key] = chosen
    st.selectbox(
        label,
        options if chosen in (None, *options) else [chosen, *options],
        index=None,
        placeholder="Any",
        accept_new_options=may_type,
        key=key,
        on_change=keep,
    )


def _keeper(key: str, parameter: str, **cleared: None) -> Callable[[], None]:
    return lambda: _set_filters(**{parameter: st.session_state[key]}, **cleared)


def _set_filters(**changes: object) -> None:
    """Change the address in one step of the history. Any other search starts on its first page."""
    now = filters_in_address()
    wanted = {name: str(each) for name, each in (now | {"page": None} | changes).items() if each}
    if wanted != now:
        st.query_params.from_dict(wanted)
