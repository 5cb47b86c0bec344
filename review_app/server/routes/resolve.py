"""What the resolving card calls. An item is fetched only when it is about to be on screen."""

from curation.review.resolution_views import Ruling
from curation.workspace.review import decide, open_for_resolving
from review_app.server.rest import Call, route
from review_app.widgets.conversation import renderable_item


def _open(call: Call) -> object:
    asked = call.request.query_params
    queue, name = asked.get("queue", ""), asked.get("item", "")
    return renderable_item(open_for_resolving(call.context, queue, name, arranged=True))


def _decide(call: Call) -> object:
    queue = call.request.query_params.get("queue", "")
    return {"decided": decide(call.context, queue, call.read(Ruling), arranged=True)}


# Opening is a POST because it is recorded: the person is no longer blind to the item.
routes = [route("POST", "/api/resolve/open", _open), route("POST", "/api/resolve/decide", _decide)]
