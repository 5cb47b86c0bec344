"""Flag: report a bad reply. This is the only screen that a reporter has."""

import streamlit as st

from curation.errors import BadInput
from curation.workspace.access import count_flag
from curation.workspace.core import Context
from curation.workspace.queues import LONGEST_REASON, flag_conversation
from review_app.widgets.drafts import Draft
from review_app.widgets.notices import done, show_notice
from review_app.widgets.page import current_context, errors_shown_inline

LONGEST_MESSAGE = 50_000


def send(context: Context, draft: Draft, asked: str, reply: str, reason: str) -> None:
    if not (asked.strip() and reply.strip()):
        raise BadInput("Fill in both what the user wrote and what the assistant replied.")
    messages = [{"role": "user", "content": asked}, {"role": "assistant", "content": reply}]
    count_flag(context)
    with st.spinner("Removing personal data"):
        receipt = flag_conversation(context, {"messages": messages}, reason)
    draft.discard()
    done(receipt.message)


st.title("Flag a bad reply", anchor=False)
st.write("Reviewers read what you flag. Personal data is removed before it is stored.")
show_notice()
context, draft = current_context(), Draft("flag", private=True)
with st.form(draft.control("form"), width=720), errors_shown_inline():
    asked = st.text_area("What the user wrote", max_chars=LONGEST_MESSAGE, key=draft.key("asked"))
    reply = st.text_area(
        "What the assistant replied", max_chars=LONGEST_MESSAGE, key=draft.key("reply")
    )
    reason = st.text_input("What is wrong with it", max_chars=LONGEST_REASON, key=draft.key("why"))
    if st.form_submit_button("Flag it", type="primary"):
        send(context, draft, asked, reply, reason)
if not context.actor.holds("reviewer"):
    st.caption("To review conversations too, ask an admin for the role reviewer.")
