"""Flags from other programs. Each needs a token, and is limited in size and rate."""

from starlette.responses import Response

from curation.errors import BadInput
from curation.workspace.access import count_flag
from curation.workspace.core import Context
from curation.workspace.queues import LARGEST_FLAG, FlagReceipt, flag_conversation, flag_stored
from review_app.current_user import token_holder
from review_app.server.rest import Call, json_response, route

_FLAGS_AT_ONCE = 4


def _post_flag(call: Call) -> Response:
    context = token_holder(call.request)
    count_flag(context)
    receipt = _flag(context, call.json())
    return json_response(receipt, 201 if receipt.added else 200)


def _flag(context: Context, body: object) -> FlagReceipt:
    # Pydantic is not used here, because its error for an unknown field would quote unredacted text.
    fields = body if isinstance(body, dict) else {}
    match {"source": ""} | {name: value for name, value in fields.items() if value is not None}:
        case {"conversation": dict() | list() as record, "reason": str(why), "source": str(source)}:
            return flag_conversation(context, record, why, source=source)
        case {"conversation_id": str(name), "reason": str(why)}:
            return flag_stored(context, name, why)
    raise BadInput(
        'Send {"conversation": {"messages": [...]}, "reason": "..."}, or for a stored one '
        '{"conversation_id": "...", "reason": "..."}.'
    )


routes = [
    route("POST", "/api/flags", _post_flag, largest_body=LARGEST_FLAG, at_once=_FLAGS_AT_ONCE)
]
