"""Drafting a judge, and running one on a queue."""

import streamlit as st

from curation.model.plurals import counted
from curation.workspace import judges
from curation.workspace.core import Context
from curation.workspace.jobs import JudgeTask
from curation.workspace.review import get_rubric, reviewed_queue_names
from review_app.widgets.drafts import Draft
from review_app.widgets.jobs import start
from review_app.widgets.notices import done
from review_app.widgets.page import errors_shown_inline, link_to, literal, rubric_choices

_PROVIDERS = {"OpenAI, or a compatible server": "openai", "Anthropic": "anthropic"}


def show_draft_form(context: Context) -> None:
    draft = Draft("new judge")
    with st.container(horizontal=True):
        names = rubric_choices(context)
        rubric = st.selectbox("Rubric", names, key=draft.key("rubric"), width=240)
        questions = get_rubric(context, rubric).questions if rubric else ()
        prompts = {f"{each.key}: {each.prompt}": each.key for each in questions}
        question = st.selectbox(
            "The question it answers", list(prompts), key=draft.key("question", rubric)
        )
    with st.form(draft.control("form"), border=False):
        with st.container(horizontal=True):
            name = st.text_input(
                "Name", placeholder="policy-judge", key=draft.key("name"), width=240
            )
            provider = st.selectbox("Where it runs", list(_PROVIDERS), key=draft.key("provider"))
            hint = "Use a dated name, which always means one model."
            model = st.text_input("Model", key=draft.key("model"), help=hint)
        address = _ask_for_address(context, draft)
        st.caption("It is sent redacted text only. Its key comes from whoever runs Goldsift.")
        if st.form_submit_button("Draft the judge", type="primary") and question:
            with errors_shown_inline():
                drafted = judges.draft_judge(
                    context,
                    name.strip(),
                    rubric=rubric,
                    question=prompts[question],
                    provider=_PROVIDERS[provider],
                    model=model,
                    base_url=address.strip() or None,
                )
                draft.discard()
                st.query_params.from_dict({"judge": drafted.judge})
                done(f"Drafted {drafted.judge}. Next, run it on a queue.")


def _ask_for_address(context: Context, draft: Draft) -> str:
    label = "The server's address, if it is not the provider's own"
    if context.actor.holds("admin"):
        return st.text_input(
            label, placeholder="http://localhost:11434/v1", key=draft.key("address")
        )
    known = judges.judge_addresses(context)
    key, own = draft.key("known address"), "The provider's own"
    chosen = st.selectbox(label, known, None, key=key, placeholder=own) if known else None
    st.caption("To use a server that no judge uses yet, ask an admin to draft the judge.")
    return chosen or ""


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
    draft, usual = Draft("judge run", judge.name, private=True), judges.RunOptions()
    with st.container(horizontal=True):
        queue = st.selectbox("Queue to judge", queues, key=draft.key("queue"), width=300)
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
    wanted = st.button("Run the judge", draft.control("run"), type="primary")
    st.caption("It runs in the background, and each verdict is saved as it arrives.")
    if wanted:
        with errors_shown_inline():
            options = judges.RunOptions(max_cost=cap, concurrency=at_once, timeout=seconds)
            start(context, JudgeTask(judge=judge.name, queue=queue, options=options))
            st.query_params.pop("version", None)
            st.rerun()
