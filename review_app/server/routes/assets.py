"""The components' JavaScript modules, which import one another by address."""

import mimetypes

from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from review_app.widgets.custom_components import ASSETS

# The Windows registry can call these plain text, which browsers refuse to run as modules.
mimetypes.add_type("text/javascript", ".js")


class _RevalidatedFiles(StaticFiles):
    """Files that browsers must revalidate, so that an upgrade never mixes old and new modules."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


routes = [Mount("/assets", _RevalidatedFiles(directory=ASSETS))]
