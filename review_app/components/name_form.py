"""The sidebar's form that gives this browser another name than the server's."""

from curation.model.people import LONGEST_NAME
from curation.workspace.context import Context
from review_app.acting import name_cookie
from review_app.components.mounting import component


def show_name_form(context: Context) -> None:
    data = {"name": context.actor.name, "cookie": name_cookie(context), "longest": LONGEST_NAME}
    component("name_form.js", "name_form.css")(key="name_form", data=data)
