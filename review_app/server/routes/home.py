"""Streamlit serves the home screen at `/` only, though people expect it under its name too."""

from starlette.responses import RedirectResponse

from review_app.navigation import HOME
from review_app.server.rest import route

routes = [route("GET", f"/{HOME}", lambda call: RedirectResponse(f"/?{call.request.url.query}"))]
