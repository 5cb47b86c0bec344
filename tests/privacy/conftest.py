import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from review_app.current_user import serve_workspace
from review_app.server.app import all_routes
from tests.judging.conftest import _no_real_keys, server

__all__ = ["_no_real_keys", "server"]


@pytest.fixture
def client(context):
    """It calls the app's routes in this process."""
    serve_workspace(context)
    return TestClient(Starlette(routes=all_routes()), base_url="http://127.0.0.1:8501")
