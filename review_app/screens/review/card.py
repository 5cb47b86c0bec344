"""The review card. Streamlit only mounts it: items and labels travel over REST."""

from curation.model.label import LONGEST_NOTE
from curation.workspace.core import Context
from curation.workspace.review import LONGEST_CATEGORY_NAME, ReviewSession
from review_app.current_user import storage_owner
from review_app.widgets.conversation import CONVERSATION_STYLES
from review_app.widgets.custom_components import component

_STYLES = (*CONVERSATION_STYLES, "card/layout.css", "card/form.css", "card/dialogs.css")


def show_card(context: Context, desk: ReviewSession) -> None:
    data = {
        "owner": storage_owner(context),
        "desk": desk.model_dump(mode="json"),
        "limits": {"note": LONGEST_NOTE, "category": LONGEST_CATEGORY_NAME},
    }
    component("card/card.js", *_STYLES)(key="card", data=data)
