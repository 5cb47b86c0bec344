"""Drafting a judge, and running one on a queue."""

from contextlib import suppress
from functools import partial

import streamlit as st

from curation.errors import GoldsiftError
from curation.model.plurals import counted
from curation.workspace import judges
from curation.workspace.core import Context
from curation.workspace.jobs import JudgeTask
from curation.workspace.review import get_rubric, present_queue_name, reviewed_queue_names
from review_app.widgets.choices import Chosen, choose
from review_app.widgets.drafts import Draft
from review_app.widgets.jobs import start
from review_app.widgets.notices import done
from review_app.widgets.opened_on import clicked_on
from review_app.widgets.page import errors_shown_inline, link_to, literal, rubric_choices

_PROVIDERS = {"OpenAI, or a compatible server": "openai", "Anthropic": "anthropic"}


def show_draft_form(context: Context) -> None:
    draft = Draft("new judge")
    with st.container(horizontal=True):
        rubric = choose(draft, "Rubric", rubric_choices(context), width=240)
        is_there = rubric.shown and not rubric.is_gone
        questions = get_rubric(context, rubric.value).questions if is_there else ()
        worded = {each.key: f"{each.key}: {each.prompt}" for each in questions}
        question = choose(
            draft.part(rubric.shown),
            "The question it answers",
            list(worded.values()),
            now_called=lambda gone: worded.get(_key_in(gone)),
        )
    with st.container(horizontal=True):
        name = st.text_input("Name", placeholder="policy-judge", key=draft.key("name"), width=240)
        provider = st.selectbox("Where it runs", list(_PROVIDERS), key=draft.key("provider"))
        hint = "Use a dated name, which always means one model."
        model = st.text_input("Model", key=draft.key("model"), help=hint)
    address = _ask_for_address(context, draft)
    st.caption("It is sent redacted text only. Its key comes from whoever runs Goldsift.")
    if st.button("Draft the judge", draft.control("draft"), type="primary"):
        with errors_shown_inline():
            drafted = judges.draft_judge(
                context,
                name.strip(),
                rubric=rubric.value,
                question=_key_in(question.value),
                provider=_PROVIDERS[provider],
                model=model,
                base_url=address.value.strip() or None,
            )
            draft.discard()
            st.query_params.from_dict({"judge": drafted.judge})
            done(f"Drafted {drafted.judge}. Next, run it on a queue.")


def _key_in(worded: str) -> str:
    return worded.partition(":")[0]


def _ask_for_address(context: Context, draft: Draft) -> Chosen:
    label = "The server's address, if it is not the provider's own"
    if context.actor.holds("admin"):
        hint = "http://localhost:11434/v1"
        return Chosen(st.text_input(label, placeholder=hint, key=draft.key("address")))
    known = judges.judge_addresses(context)
    chosen = choose(draft, label, known, None, placeholder="The provider's own")
    st.caption("To use a server that no judge uses yet, ask an admin to draft the judge.")
    return chosen


def show_run_form(context: Context, judge: judges.JudgeSummary) -> None:
    definition, queues = judge.definition, reviewed_queue_names(context)
    if definition is None or judge.current is None:
        st.write("This judge runs elsewhere, and its verdicts were imported.")
        return
    if definition.function:
        st.write(
            "This judge is a Python function, and for safety the app runs no code. Its verdicts "
            "appear here when its author has run it."
        )
        return
    if not queues:
        link_to("add_logs", "First add logs and make a queue")
        return
    where = definition.base_url or definition.provider
    examples = counted(len(definition.examples), "example")
    st.write(
        literal(
            f"Version {judge.current.version} asks {definition.model} at {where}, with {examples}."
        )
    )
    with suppress(GoldsiftError):  # A run reports a question that is gone.
        asked = get_rubric(context, definition.rubric).required_question(definition.question)
        if asked.is_preference:
            st.write("It reads each comparison in both orders, so each costs two requests.")
    draft, usual = Draft("judge run", judge.name), judges.RunOptions()
    with st.container(horizontal=True):
        now_called = partial(present_queue_name, context)
        queue = choose(draft, "Queue to judge", queues, now_called=now_called, width=300)
        cap = None
        if definition.prices:
            label = "Stop at (US dollars)"
            cap = st.number_input(label, 0.0, value=5.0, key=draft.key("cap"), width=180)
    with st.expander("More settings", width=500), st.container(horizontal=True):
        at_once = st.number_input(
            "Requests at once", 1, 64, usual.concurrency, key=draft.key("at once")
        )
        seconds = st.number_input(
            "Seconds to wait for a reply", 1, 3600, int(usual.timeout), key=draft.key("seconds")
        )
    shown = clicked_on(definition.digest(), "Run the judge", draft.control("run"), type="primary")
    st.caption("It runs in the background, and each verdict is saved as it arrives.")
    if shown:
        with errors_shown_inline():
            options = judges.RunOptions(max_cost=cap, concurrency=at_once, timeout=seconds)
            task = JudgeTask(judge=judge.name, queue=queue.value, options=options, digest=shown)
            start(context, task)
            st.query_params.pop("version", None)
            st.rerun()
