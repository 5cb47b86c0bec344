"""Where the card sends text that a reviewer marked as personal."""

from curation.errors import BadInput
from curation.workspace.privacy import mark_personal
from review_app.server.rest import Call, route


def _post_mark(call: Call) -> dict[str, int]:
    context = call.context
    # Pydantic is not used here, because its error for an unknown field would quote unredacted text.
    match call.json():
        case {"queue": str(queue), "conversation_id": str(name), "text": str(text)}:
            return {"mark": mark_personal(context, name, text, queue=queue)}
    raise BadInput('Send {"queue": "...", "conversation_id": "...", "text": "..."}.')


routes = [route("POST", "/api/marks", _post_mark)]
