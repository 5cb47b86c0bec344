"""What the review card calls. Names and ids travel in bodies, since they may hold any character."""

from contextlib import suppress
from typing import Any

from curation.errors import BadInput
from curation.model.label import Submission
from curation.model.record import Record
from curation.workspace import review
from curation.workspace.privacy import mark_personal
from review_app.server.rest import Call, route
from review_app.widgets.conversation import renderable_item

# The event loop reads a label to see whether it has text, so it must not be given a long one.
_LONGEST_PLAIN_LABEL = 10_000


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


def _prefetch(call: Call) -> review.PrefetchedItems:
    context, asked = call.context, call.read(_AboutPrefetch)
    return review.prefetch_items(context, asked.queue, asked.hand)


def _renderable_items(fetched: review.PrefetchedItems) -> dict[str, Any]:
    return dict(fetched) | {"items": [renderable_item(item) for item in fetched.items]}


def _item(call: Call) -> dict[str, Any]:
    context, asked = call.context, call.read(_AboutItem)
    return renderable_item(review.open_item(context, asked.queue, asked.conversation_id))


def _earlier(call: Call) -> list[review.EarlierItem]:
    return review.earlier_items(call.context, call.read(_AboutQueue).queue)


def _release(call: Call) -> None:
    context, asked = call.context, call.read(_AboutRelease)
    review.release_items(context, asked.queue, asked.keep)


def _label(call: Call) -> review.Receipt:
    context, asked = call.context, call.read(_AboutLabel)
    return review.submit_label(context, asked.queue, asked.label)


def _has_nothing_to_redact(call: Call) -> bool:
    with suppress(BadInput):
        if len(call.body) < _LONGEST_PLAIN_LABEL:
            return not call.read(_AboutLabel).label.has_text
    return False


routes = [
    route("POST", "/api/desk/hand", _prefetch, is_short=lambda _: True, render=_renderable_items),
    route("POST", "/api/desk/item", _item),
    route("POST", "/api/desk/earlier", _earlier),
    route("POST", "/api/desk/release", _release),
    route("POST", "/api/desk/label", _label, is_short=_has_nothing_to_redact),
    route("POST", "/api/marks", _post_mark),
]
