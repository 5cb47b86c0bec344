import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from curation.model.job import JobProgress
from curation.store.jobs import note_progress
from review_app.current_user import serve_workspace
from tests.roles.scene import NOW, OwnJob


def jobs_page():
    from review_app.widgets.jobs import show_jobs
    from review_app.widgets.page import current_context

    show_jobs(current_context())


@pytest.mark.parametrize(("silent", "warnings"), [(9, []), (30, ["No reply for 30 s"])])
def test_a_hang_takes_the_place_of_the_bar(context, clock, monkeypatch, silent, warnings):
    monkeypatch.setattr(type(st.context), "cookies", {})
    clock.time = NOW
    OwnJob(silent=False).added_for(context)
    with context.database.writing() as tx:
        note_progress(tx, "far", JobProgress(done=1, total=4, silent_seconds=silent), NOW)
    serve_workspace(context)

    page = AppTest.from_function(jobs_page, default_timeout=60).run()

    assert [each.value.split(".")[0] for each in page.warning] == warnings
    assert len(page.get("progress")) == 1 - len(warnings)
