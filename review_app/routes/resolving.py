"""What the resolving desk calls. An item is fetched only when it is about to be on screen."""

from curation.model.resolving import Ruling
from curation.workspace.resolving import decide, open_for_resolving
from review_app.components.conversation import drawable
from review_app.rest import Call, route


def _open(call: Call) -> object:
    asked = call.request.query_params
    item = open_for_resolving(call.context, asked.get("queue", ""), asked.get("item", ""))
    return dict(item) | {"transcript": drawable(item.transcript)}


def _decide(call: Call) -> object:
    queue = call.request.query_params.get("queue", "")
    return {"decided": decide(call.context, queue, call.read(Ruling))}


# Opening is a POST because it is recorded: the person is no longer blind to the item.
routes = [route("POST", "/api/resolve/open", _open), route("POST", "/api/resolve/decide", _decide)]
