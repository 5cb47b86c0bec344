"""The components' JavaScript modules, which import one another by address."""

import mimetypes
import os

from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from review_app.widgets.custom_components import ASSETS, ASSETS_ADDRESS

# The Windows registry can call these plain text, which browsers refuse to run as modules.
mimetypes.add_type("text/javascript", ".js")


class _Assets(StaticFiles):
    """Browsers keep a file under this version's address, and ask again for one under `/assets`."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        is_versioned = scope["path"].startswith(f"{ASSETS_ADDRESS}/")
        response = await super().get_response(path.split(os.sep, is_versioned)[-1], scope)
        lasting = "max-age=31536000, immutable"
        response.headers["Cache-Control"] = lasting if is_versioned else "no-cache"
        return response


routes = [Mount("/assets", _Assets(directory=ASSETS))]
