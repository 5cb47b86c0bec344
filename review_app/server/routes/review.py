"""What the review card calls. Names and ids travel in bodies, since they may hold any character."""

from typing import Any

from curation.model.label import Submission
from curation.model.record import Record
from curation.workspace.review import (
    CardItem,
    EarlierItem,
    PrefetchRequest,
    Receipt,
    earlier_items,
    open_item,
    prefetch_items,
    release_items,
    submit_label,
)
from review_app.server.rest import Call, route
from review_app.widgets.conversation import renderable


class _AboutQueue(Record):
    queue: str


class _AboutPrefetch(_AboutQueue):
    hand: PrefetchRequest


class _AboutItem(_AboutQueue):
    conversation_id: str


class _AboutRelease(_AboutQueue):
    keep: tuple[str, ...] = ()


class _AboutLabel(_AboutQueue):
    label: Submission


def _prefetch(call: Call) -> dict[str, Any]:
    context, asked = call.context, call.read(_AboutPrefetch)
    fetched = prefetch_items(context, asked.queue, asked.hand)
    return dict(fetched) | {"items": [_renderable_item(item) for item in fetched.items]}


def _item(call: Call) -> dict[str, Any]:
    context, asked = call.context, call.read(_AboutItem)
    return _renderable_item(open_item(context, asked.queue, asked.conversation_id))


def _earlier(call: Call) -> list[EarlierItem]:
    return earlier_items(call.context, call.read(_AboutQueue).queue)


def _release(call: Call) -> None:
    context, asked = call.context, call.read(_AboutRelease)
    release_items(context, asked.queue, asked.keep)


def _label(call: Call) -> Receipt:
    context, asked = call.context, call.read(_AboutLabel)
    return submit_label(context, asked.queue, asked.label)


def _renderable_item(item: CardItem) -> dict[str, Any]:
    return dict(item) | {"transcript": renderable(item.transcript)}


routes = [
    route("POST", "/api/desk/hand", _prefetch),
    route("POST", "/api/desk/item", _item),
    route("POST", "/api/desk/earlier", _earlier),
    route("POST", "/api/desk/release", _release),
    route("POST", "/api/desk/label", _label),
]
