"""Turns a JavaScript module and style sheets in `assets/` into a Streamlit component."""

from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

ASSETS = Path(__file__).parent.parent / "assets"


def component(module: str, *styles: str) -> ComponentRenderer:
    """Register `module`'s default export as a component (Streamlit's components v2).

    It renders in the page itself and not in a shadow root, so class names start with `gs-`.
    """
    return st.components.v2.component(
        "goldsift_" + module.removesuffix(".js").replace("/", "_"),
        js=f"const loaded = await import(location.origin + '/assets/{module}');\n"
        "export default loaded.default;",
        css="\n".join((ASSETS / name).read_text("utf-8") for name in ("base.css", *styles)),
        isolate_styles=False,
    )
