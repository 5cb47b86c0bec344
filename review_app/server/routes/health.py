"""Whether the server is up. It is open to all, so it tells nothing else."""

from review_app.server.rest import route

routes = [route("GET", "/api/health", lambda _call: {"status": "ok"})]
