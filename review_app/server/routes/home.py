"""`/?manage=NAME` is an address of the Queues screen, which people have in their bookmarks."""

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route
from starlette.types import Scope

from review_app.navigation import SCREENS
from review_app.server.plain_pages import go_on_to


class _ManagingRoute(Route):
    """Leaves `/` to Streamlit unless a queue is named."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if "manage" in QueryParams(scope.get("query_string", b"")):
            return super().matches(scope)
        return Match.NONE, {}


def _to_queues(request: Request) -> Response:
    return go_on_to(f"{SCREENS['queues'].path}?{request.url.query}")


routes = [_ManagingRoute("/", _to_queues)]
