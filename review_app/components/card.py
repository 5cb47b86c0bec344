"""The review card. Streamlit only mounts it: items and labels travel over REST."""

from curation.model.desk import Desk
from curation.model.label import LONGEST_NOTE
from curation.workspace.context import Context
from curation.workspace.labelling import LONGEST_CATEGORY_NAME
from review_app.acting import desk_owner
from review_app.components.conversation import CONVERSATION_STYLES
from review_app.components.mounting import component

_STYLES = (*CONVERSATION_STYLES, "card/layout.css", "card/form.css", "card/dialogs.css")


def show_card(context: Context, desk: Desk) -> None:
    data = {
        "owner": desk_owner(context),
        "desk": desk.model_dump(mode="json"),
        "limits": {"note": LONGEST_NOTE, "category": LONGEST_CATEGORY_NAME},
    }
    component("card/card.js", *_STYLES)(key="card", data=data)
