"""Who may approve a proposal."""

import streamlit as st

from curation.workspace import golden
from curation.workspace.core import Context
from review_app.widgets.notices import done


def show_approvals(context: Context) -> None:
    if context.settings.golden.self_approval:
        st.write("Curators may approve their own proposals. Each such approval is marked.")
        if st.button("Require someone else's approval"):
            golden.set_self_approval(context, False)
            done("A proposal now needs someone else's approval.")
    else:
        st.write(
            "A change to a golden set needs the approval of someone other than its author. If you "
            "work alone, you can allow self-approval. Each such approval is marked."
        )
        if st.button("Allow self-approval"):
            golden.set_self_approval(context, True)
            done("Curators may now approve their own proposals.")
