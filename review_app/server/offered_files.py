"""Records which download and upload addresses Streamlit has given to which visitor.

Streamlit would serve them to anyone, and a download's address is only a hash of its content.
"""

import threading
from collections import OrderedDict

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

DOWNLOADS = "/media/"
UPLOADS = "/_stcore/upload_file/"

_MAX_KEPT = 20_000

_offers: OrderedDict[tuple[str, str], None] = OrderedDict()
_lock = threading.Lock()


def note_offers(visitor: str, sent: bytes) -> None:
    """Record the addresses in one message that was sent on the visitor's websocket."""
    if DOWNLOADS.encode() not in sent and UPLOADS.encode() not in sent:
        return
    with _lock:
        for address in filter(None, _addresses_in(ForwardMsg.FromString(sent))):
            _offers[visitor, address] = None
            _offers.move_to_end((visitor, address))
        while len(_offers) > _MAX_KEPT:
            _offers.popitem(last=False)


def was_offered(visitor: str, path: str) -> bool:
    with _lock:
        return (visitor, path) in _offers


def _addresses_in(message: ForwardMsg) -> list[str]:
    # Only these fields count, because a page may repeat an address that its visitor typed.
    return [
        message.delta.new_element.download_button.url,
        message.backend_operation_response.deferred_file.url,
        *(each.upload_url for each in message.file_urls_response.file_urls),
    ]
