"""Downloading a release as another eval tool's file."""

from pathlib import Path

import streamlit as st

from curation.golden.exporters.exporting import TOOLS, export_release, warnings_of
from curation.golden.loading import load_release
from curation.model.plurals import counted
from review_app.literal_text import literal
from review_app.page import errors_shown_inline


@st.fragment
def offer_export(folder: Path) -> None:
    """Nothing is converted until a tool is chosen."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tool = st.selectbox(
            "Export for", TOOLS, None, lambda name: TOOLS[name].title, placeholder="Tool", width=200
        )
        if tool is None:
            return
        suffixes = [suffix for suffix in TOOLS[tool].formats if suffix != ".yml"]
        suffix = st.selectbox("Format", suffixes, width=130)
        beside = st.container(width="content")
    with errors_shown_inline():
        export = export_release(load_release(folder), tool, suffix)
        report = export.report
        beside.download_button(
            f"Download {counted(report.cases, 'case')}",
            export.content,
            f"{report.set}-v{report.version}-{tool}{suffix}",
            on_click="ignore",
            icon=":material/download:",
        )
        if report.quarantined:
            st.caption(f"It leaves out {counted(report.quarantined, 'quarantined case')}.")
        if warnings := "\n".join(warnings_of(report)):
            st.warning(literal(warnings))
