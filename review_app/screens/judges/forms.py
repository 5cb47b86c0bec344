"""Drafting a judge, and running one on a queue."""

import streamlit as st

from curation.model.plurals import counted
from curation.workspace import judges
from curation.workspace.core import Context
from curation.workspace.review import get_rubric, reviewed_queue_names
from review_app.widgets.notices import done
from review_app.widgets.page import (
    errors_shown_inline,
    link_to,
    literal,
    progress_shown,
    rubric_choices,
)

_PROVIDERS = {"OpenAI, or a compatible server": "openai", "Anthropic": "anthropic"}
_LAST_RUN = "last-judge-run"


def show_draft_form(context: Context) -> None:
    with st.container(horizontal=True):
        names = rubric_choices(context)
        rubric = st.selectbox("Rubric", names, width=240)
        questions = get_rubric(context, rubric).questions if rubric else ()
        prompts = {f"{each.key}: {each.prompt}": each.key for each in questions}
        question = st.selectbox("The question it answers", list(prompts))
    with st.form("draft-judge", border=False):
        with st.container(horizontal=True):
            name = st.text_input("Name", placeholder="policy-judge", width=240)
            provider = st.selectbox("Where it runs", list(_PROVIDERS))
            model = st.text_input("Model", help="Use a dated name, which always means one model.")
        address = _ask_for_address(context)
        st.caption(
            "It is sent redacted text only. Keys come from the environment Goldsift runs in."
        )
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
                st.query_params.from_dict({"judge": drafted.judge})
                done(f"Drafted {drafted.judge}. Next, run it on a queue.")


def _ask_for_address(context: Context) -> str:
    label = "The server's address, if it is not the provider's own"
    if context.actor.holds("admin"):
        return st.text_input(label, placeholder="http://localhost:11434/v1")
    known = judges.judge_addresses(context)
    chosen = st.selectbox(label, known, None, placeholder="The provider's own") if known else None
    st.caption("To use a server that no judge uses yet, ask an admin to draft the judge.")
    return chosen or ""


def show_run_form(context: Context, judge: judges.JudgeSummary) -> None:
    definition, queues = judge.definition, reviewed_queue_names(context)
    if definition is None or judge.current is None:
        st.write("This judge runs elsewhere, and its verdicts were imported.")
        return
    if not queues:
        link_to("add_logs", "First add logs and make a queue")
        return
    where = definition.function or definition.base_url or definition.provider
    examples = counted(len(definition.examples), "example")
    st.write(
        literal(
            f"Version {judge.current.version} asks {definition.model} at {where}, with {examples}."
        )
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        queue = st.selectbox("Queue to judge", queues, width=300)
        cap = None
        if definition.prices:
            cap = st.number_input("Stop at (US dollars)", min_value=0.0, value=5.0, width=180)
        wanted = st.button("Run the judge", type="primary")
    st.caption("Verdicts are saved as they arrive. If you leave, running again carries on.")
    if wanted:
        with errors_shown_inline(), progress_shown() as report:
            run = judges.run_judge(
                context, judge.name, queue, judges.RunOptions(max_cost=cap), report=report
            )
            st.session_state[_LAST_RUN] = run
            st.query_params.pop("version", None)
            st.rerun()
    if last := st.session_state.pop(_LAST_RUN, None):
        _show_run(last)


def _show_run(run: judges.JudgeRun) -> None:
    causes = [f"{count:,} errored: {cause}" for cause, count in run.errors.most_common(5)]
    lines = filter(None, [run.summary(), run.stopped, *causes])
    banner = st.error if run.broken else st.warning if run.stopped or run.errored else st.success
    banner(literal("\n".join(lines)))
