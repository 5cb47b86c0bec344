"""Screens in Streamlit's AppTest. Going to another screen keeps the session."""

import json
import runpy

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from review_app.widgets import page
from review_app.widgets.page_memory import CARRIER, remembered
from tests.builders import acting


def run_screen():
    with remembered("ann"), page.errors_shown_inline():
        runpy.run_module(f"review_app.screens.{st.session_state.screen}.screen")


class Screens:
    def __init__(self):
        script = f"from {__name__} import run_screen\nrun_screen()"
        self.app = AppTest.from_string(script, default_timeout=120)

    def open(self, screen, **address):
        self.app.session_state.screen, self.app.query_params = screen, address
        return self.redraw()

    def redraw(self):
        self.app.run()
        assert not self.app.exception
        return self

    def all(self, label):
        kinds = ("text_input", "text_area", "number_input", "checkbox", "selectbox", "button")
        widgets = (each for kind in kinds for each in getattr(self.app, kind))
        return [
            each for each in widgets if each.label == label or each.label.startswith(f"{label} ")
        ]

    def __getitem__(self, label):
        return min(self.all(label), key=lambda each: len(each.label))

    def enter(self, label, value):
        self[label].set_value(value)
        return self.redraw()

    def click(self, label):
        assert not self[label].disabled, self.said
        return self.enter(label, True)

    @property
    def memory(self):
        """What the browser is sent to keep."""
        return json.loads(self.app.text_input(CARRIER).value)

    @property
    def said(self):
        kinds = ("error", "warning", "info", "success", "caption")
        return " ".join(each.value for kind in kinds for each in getattr(self.app, kind))


@pytest.fixture
def ann(context, monkeypatch):
    """Ann's tab."""

    def switch_page(to, query_params):
        st.session_state.screen = to.url_path
        st.query_params.from_dict(query_params)
        st.rerun()

    monkeypatch.setattr(page, "acting_context", lambda _: acting(context, "ann"))
    monkeypatch.setattr(st, "switch_page", switch_page)
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    return Screens()
