"""Turns a JavaScript module and style sheets in `assets/` into a Streamlit component."""

from functools import cache
from hashlib import sha256
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

ASSETS = Path(__file__).parent.parent / "assets"
_CONTENT = b"".join(file.read_bytes() for file in sorted(ASSETS.rglob("*")) if file.is_file())
# Any change gives all the files a new address, so a browser may keep them for good.
ASSETS_ADDRESS = f"/assets/{sha256(_CONTENT).hexdigest()[:12]}"


def component(module: str, *styles: str) -> ComponentRenderer:
    """Register `module`'s default export as a component (Streamlit's components v2).

    It renders in the page itself and not in a shadow root, so class names start with `gs-`.
    """
    return st.components.v2.component(
        "goldsift_" + module.removesuffix(".js").replace("/", "_"),
        js=f"const loaded = await import(location.origin + '{ASSETS_ADDRESS}/{module}');\n"
        "export default loaded.default;",
        css=_style_sheet("base.css", *styles),
        isolate_styles=False,
    )


@cache
def _style_sheet(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text("utf-8") for name in names)
