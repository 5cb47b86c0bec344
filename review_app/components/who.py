"""The sidebar's corner that says who is acting: their account, or a form to type a name."""

from curation.model.people import LONGEST_NAME
from curation.workspace.context import Context
from review_app.components.mounting import component
from review_app.cookies import name_cookie


def show_who(context: Context) -> None:
    data = context.actor.model_dump(include={"name", "role", "signed_in"})
    typing = {"cookie": name_cookie(context), "longest": LONGEST_NAME}
    component("who.js", "name_form.css", "who.css")(key="who", data=data | typing)
