"""A person's background jobs: progress and Cancel, results, and Resume for what was cut off."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import streamlit as st

from curation.model.job import Job, JobEnd
from curation.workspace import jobs as use_cases
from curation.workspace.core import Context
from review_app.current_user import acting_context
from review_app.widgets.app_wording import in_app_words
from review_app.widgets.left_out import show_left_out
from review_app.widgets.page import errors_shown_inline, link_to, literal

if TYPE_CHECKING:
    from curation.logs.files.locations import InputFile

# A job that ends within this time shows its result at once, and never a progress bar.
QUICK_SECONDS = 0.7
SILENCE_SHOWN_AFTER = 10

_REDRAW_SECONDS = 0.5
_FILLS_A_QUEUE = ("queue", "top_up")


def start(context: Context, task: use_cases.Task, files: Sequence["InputFile"] = ()) -> Job:
    """Start a job. The caller then reruns the screen, whose `show_jobs` shows it."""
    with st.spinner("Starting"):
        job = use_cases.start_job(context, task, files, wait=QUICK_SECONDS)
    # On a small screen, the job is out of sight from the button.
    st.toast("This job is shown further up the page.", icon=":material/arrow_upward:")
    return job


def show_jobs(context: Context, wanted: Callable[[Job], bool] = lambda job: True) -> list[Job]:
    """Show this person's jobs, or the `wanted` ones, and return them. With none, it shows nothing.

    The screen is rerun when one of them ends, so that it shows what the job has stored.
    """
    jobs = list(filter(wanted, use_cases.list_jobs(context)))
    running = [job.id for job in jobs if job.state == "running"]
    ended = [(job, job.end) for job in sorted(jobs, key=lambda job: job.seen_at) if job.end]
    # The container is always there, so that fields below it keep what is being typed.
    with st.container():
        if running:
            _follow(running)
        for job in jobs:
            if job.state == "cut_off":
                _show_cut_off(context, job)
        # A result from before an open job began would be taken for that job's.
        if ended and all(job.end or job.started_at <= ended[-1][0].seen_at for job in jobs):
            _show_ended(context, *ended.pop())
        if ended:
            with st.expander(f"Earlier results: {len(ended)}"):
                for job, end in reversed(ended):
                    _show_ended(context, job, end)
    return jobs


@st.fragment(run_every=_REDRAW_SECONDS)
def _follow(numbers: list[int]) -> None:
    # A page that only watches must not keep its person signed in.
    context = acting_context(st.context.cookies, in_use=False)
    jobs = [j for j in use_cases.list_jobs(context) if j.id in numbers and j.state == "running"]
    if len(jobs) < len(numbers):
        st.rerun()
    for job in jobs:
        with st.container(border=True):
            _show_running(context, job)


def _show_running(context: Context, job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{literal(job.title)}**", width="stretch")
        label = "Cancelling" if job.cancelling else "Cancel"
        if st.button(label, key=f"job:{job.id}:cancel", disabled=job.cancelling):
            with errors_shown_inline():
                use_cases.cancel_job(context, job.id)
    progress = job.progress
    if progress.silent_seconds >= SILENCE_SHOWN_AFTER:
        st.warning(
            f"No reply for {progress.silent_seconds} s. The judge's server may be down or "
            f"overloaded. {_how_far(job)}.",
            icon=":material/hourglass_top:",
        )
    else:
        st.progress(min(progress.done / progress.total, 1) if progress.total else 0, _how_far(job))
    if progress.errors:
        latest = literal(in_app_words(progress.latest_error))
        st.markdown(f":red[**{_errors(job)}.**] The latest: {latest}")
    st.caption("This goes on if you leave the page or close it.")


def _show_cut_off(context: Context, job: Job) -> None:
    with st.container(border=True):
        _show_title(job)
        advice = "" if job.resumable else " Its settings were not kept, so start it anew."
        said = f"This was cut off, by a restart or a crash. {job.progress.kept}{advice}"
        st.warning(literal(said))
        with st.container(horizontal=True, vertical_alignment="center"), errors_shown_inline():
            if job.resumable and job.upload:
                label = "Choose the same files, and resume"
                link_to("add_logs", label, icon=":material/upload:", resume=str(job.id))
            elif job.resumable and st.button("Resume", f"job:{job.id}:resume", type="primary"):
                use_cases.resume_job(context, job.id, wait=QUICK_SECONDS)
                st.rerun()
            _offer_dismissal(context, job)


def _show_ended(context: Context, job: Job, end: JobEnd) -> None:
    with st.container(border=True):
        _show_title(job)
        whole = st.success if end.complete else st.warning
        banner = {"done": whole, "cancelled": st.info, "failed": st.error}[end.state]
        banner(literal(in_app_words(end.message)))
        if job.progress.errors:
            with st.expander(_errors(job), icon=":material/warning:"):
                examples = "\n".join(map(in_app_words, job.progress.examples))
                st.code(examples, language=None, wrap_lines=True)
        if end.left_out:
            show_left_out("Some text was left out of what was stored", end.left_out)
        has_places = job.progress.errors or end.left_out or end.state == "failed"
        if job.upload and job.upload.files > 1 and has_places:
            st.caption("The files are numbered in the order of their names, which are not stored.")
        with st.container(horizontal=True, vertical_alignment="center"), errors_shown_inline():
            if end.state == "done" and job.kind in _FILLS_A_QUEUE:
                link_to("review", "Start reviewing", queue=job.about["queue"])
            if end.state == "done" and job.upload:
                link_to("traffic", "See the traffic")
            if job.kind == "judge" and st.query_params.get("judge") != job.about["judge"]:
                link_to("judges", "See the judge", judge=job.about["judge"])
            _offer_dismissal(context, job)


def _show_title(job: Job) -> None:
    st.markdown(f"**{literal(job.title)}** :gray[· {job.seen_at:%Y-%m-%d %H:%M} UTC]")


def _offer_dismissal(context: Context, job: Job) -> None:
    if st.button("Dismiss", key=f"job:{job.id}:dismiss", type="tertiary"):
        use_cases.dismiss_job(context, job.id)
        st.rerun()


def _how_far(job: Job) -> str:
    stage, done, total = job.progress.stage, job.progress.done, job.progress.total
    if total and stage == "Reading logs":  # This stage counts bytes.
        return f"{stage}: {done / total:.0%}"
    if total:
        return f"{stage}: {done:,} of {total:,}"
    return f"{stage}: {done:,}" if done else stage


def _errors(job: Job) -> str:
    return f"{'Records left out' if job.upload else 'Errors'}: {job.progress.errors:,}"
