"""The pages that work without Streamlit and without scripts: signing in, and one's account."""

import re
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, RedirectResponse, Response

_templates = Environment(
    loader=PackageLoader("review_app"), autoescape=True, undefined=StrictUndefined
)
_UNCACHED = {"Cache-Control": "no-store"}


def plain_page(template: str, status: int = 200, **values: object) -> Response:
    return HTMLResponse(_templates.get_template(template).render(values), status, _UNCACHED)


def go_on_to(address: str) -> Response:
    return RedirectResponse(address, 303, _UNCACHED)


def to_sign_in(wanted: str) -> Response:
    return go_on_to("/sign-in" if wanted == "/" else f"/sign-in?{urlencode({'next': wanted})}")


def own_address(wanted: str) -> str:
    """Return `wanted` if it is one of our screens, or else home. This prevents open redirects."""
    return wanted if re.fullmatch(r"/(?!sign-)[a-z-]*(\?[!-~]{0,2000})?", wanted) else "/"
