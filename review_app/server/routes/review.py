"""What the review card calls. Names and ids travel in bodies, since they may hold any character."""

from typing import Any

from curation.errors import BadInput
from curation.model.label import Submission
from curation.model.record import Record
from curation.workspace import review
from curation.workspace.privacy import mark_personal
from review_app.server.rest import Call, route
from review_app.widgets.conversation import renderable


def _post_mark(call: Call) -> dict[str, int]:
    context = call.context
    # Pydantic is not used here, because its error for an unknown field would quote unredacted text.
    match call.json():
        case {"queue": str(queue), "conversation_id": str(name), "text": str(text)}:
            return {"mark": mark_personal(context, name, text, queue=queue)}
    raise BadInput('Send {"queue": "...", "conversation_id": "...", "text": "..."}.')


class _AboutQueue(Record):
    queue: str


class _AboutPrefetch(_AboutQueue):
    hand: review.PrefetchRequest


class _AboutItem(_AboutQueue):
    conversation_id: str


class _AboutRelease(_AboutQueue):
    keep: tuple[str, ...] = ()


class _AboutLabel(_AboutQueue):
    label: Submission


def _prefetch(call: Call) -> dict[str, Any]:
    context, asked = call.context, call.read(_AboutPrefetch)
    fetched = review.prefetch_items(context, asked.queue, asked.hand)
    return dict(fetched) | {"items": [_renderable_item(item) for item in fetched.items]}


def _item(call: Call) -> dict[str, Any]:
    context, asked = call.context, call.read(_AboutItem)
    return _renderable_item(review.open_item(context, asked.queue, asked.conversation_id))


def _earlier(call: Call) -> list[review.EarlierItem]:
    return review.earlier_items(call.context, call.read(_AboutQueue).queue)


def _release(call: Call) -> None:
    context, asked = call.context, call.read(_AboutRelease)
    review.release_items(context, asked.queue, asked.keep)


def _label(call: Call) -> review.Receipt:
    context, asked = call.context, call.read(_AboutLabel)
    return review.submit_label(context, asked.queue, asked.label)


def _renderable_item(item: review.CardItem) -> dict[str, Any]:
    return dict(item) | {"transcript": renderable(item.transcript)}


routes = [
    route("POST", "/api/desk/hand", _prefetch),
    route("POST", "/api/desk/item", _item),
    route("POST", "/api/desk/earlier", _earlier),
    route("POST", "/api/desk/release", _release),
    route("POST", "/api/desk/label", _label),
    route("POST", "/api/marks", _post_mark),
]
