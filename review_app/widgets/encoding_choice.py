"""The text encoding of an uploaded file."""

import streamlit as st

_ENCODINGS = {"UTF-8": None, "Windows (Western)": "cp1252", "UTF-16": "utf-16"}


def pick_encoding(key: str | None = None) -> str | None:
    """Ask for the encoding. Excel saves a plain CSV as cp1252, and the file does not say so."""
    return _ENCODINGS[st.selectbox("Encoding", list(_ENCODINGS), key=key, width=190)]
