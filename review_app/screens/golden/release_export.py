"""Downloading a release as another eval tool's file."""

import streamlit as st

from curation.golden.exporters.export import TOOLS, warnings_of
from curation.model.plurals import counted
from curation.workspace.core import Context
from curation.workspace.golden import download_export, preview_export
from review_app.widgets.literal_text import literal
from review_app.widgets.page import errors_shown_inline


@st.fragment
def offer_export(context: Context, set_name: str, version: int) -> None:
    """Offer the download. Nothing is converted until a tool is chosen."""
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
        report = preview_export(context, set_name, version, tool, suffix)
        beside.download_button(
            f"Download {counted(report.cases, 'case')}",
            lambda: download_export(context, set_name, version, tool, suffix),
            f"{report.set}-v{report.version}-{tool}{suffix}",
            on_click="ignore",
            icon=":material/download:",
        )
        if report.quarantined:
            st.caption(f"It leaves out {counted(report.quarantined, 'quarantined case')}.")
        if warnings := "\n".join(warnings_of(report)):
            st.warning(literal(warnings))
