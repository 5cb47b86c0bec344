"""The plain Streamlit form that review_speed.py measures against. It is started from there."""

import json
import sys
from pathlib import Path
from typing import Any

import streamlit as st

FOLDER = Path(sys.argv[1])


@st.cache_resource
def read_task() -> Any:
    return json.loads((FOLDER / "task.json").read_text("utf-8"))


def save(place: int) -> None:
    answers = [st.session_state[f"{place}:{prompt}"] for prompt in read_task()["prompts"]]
    with (FOLDER / "form_labels.jsonl").open("a", encoding="utf-8") as labels:
        print(json.dumps([place, answers]), file=labels)
    st.session_state["place"] = place + 1


st.set_page_config(layout="wide")
place = st.session_state.get("place", 0)
left, right = st.columns([2, 1])
with left.container(height=600):
    st.text(read_task()["items"][place]["text"])
with right.form(f"form{place}"):
    for prompt in read_task()["prompts"]:
        st.radio(prompt, ["yes", "no"], index=None, horizontal=True, key=f"{place}:{prompt}")
    st.form_submit_button("Submit", on_click=save, args=(place,))
right.subheader(f"Item {place}")
