"""The HTML in which every screen opens: Streamlit's own, told what it would have to find out."""

from importlib.resources import files

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Match, Route
from starlette.types import Scope

from review_app.navigation import SCREENS
from review_app.widgets.custom_components import ASSETS_ADDRESS

_PATHS = {screen.path for screen in SCREENS.values()}
_HEAD = f"""<title>Goldsift</title>
    <script type="module" src="{ASSETS_ADDRESS}/start.js"></script>"""
_PAGE = (
    (files("streamlit") / "static" / "index.html")
    .read_text("utf-8")
    .replace("<title>Streamlit</title>", _HEAD)
    .replace("./favicon.png", f"{ASSETS_ADDRESS}/icon.svg")
)


class _ScreenRoute(Route):
    """Leaves every other address to Streamlit."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        return super().matches(scope) if scope["path"] in _PATHS else (Match.NONE, {})


async def _page(_request: Request) -> Response:
    return HTMLResponse(_PAGE)


routes = [_ScreenRoute("/{screen:path}", _page)]
