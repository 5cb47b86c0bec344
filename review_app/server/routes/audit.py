"""The audit trail as a file. It is streamed, since it may be too long to hold in memory."""

from codecs import BOM_UTF8
from itertools import chain
from urllib.parse import urlencode

from starlette.responses import StreamingResponse

from curation.errors import BadInput
from curation.model.audit import TrailFilter
from curation.workspace.access import export_trail
from review_app.server.rest import Call, route

_PATH = "/api/audit"


def download_url(wanted: TrailFilter, suffix: str) -> str:
    return f"{_PATH}?{urlencode(wanted.model_dump(exclude_none=True) | {'format': suffix})}"


def _download(call: Call) -> StreamingResponse:
    context, asked = call.context, dict(call.request.query_params)
    suffix = asked.pop("format", "csv")
    wanted = TrailFilter.checked(asked, where="The filter")
    headers = {
        "Cache-Control": "no-store",
        "Content-Disposition": f'attachment; filename="audit-trail.{suffix}"',
    }
    match suffix:
        case "csv":
            # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
            pieces = chain([BOM_UTF8.decode()], export_trail(context, wanted, "csv"))
            return StreamingResponse(pieces, 200, headers, "text/csv")
        case "jsonl":
            lines = export_trail(context, wanted, "jsonl")
            return StreamingResponse(lines, 200, headers, "application/jsonl")
    raise BadInput("The format is csv or jsonl.")


routes = [route("GET", _PATH, _download)]
