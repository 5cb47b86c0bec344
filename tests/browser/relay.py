"""A loopback relay in front of the app, whose connections can be cut as a laptop's sleep would."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Forward)
        self.target, self.is_cut = ("127.0.0.1", port), False
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @contextmanager
    def cut(self):
        self.is_cut = True
        yield
        self.is_cut = False

    def close(self):
        self.is_cut = True
        self.shutdown()
        self.server_close()


class _Forward(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as app:
            other = {app: self.request, self.request: app}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self.server.is_cut:
                for end in select.select(list(other), [], [], 0.2)[0]:
                    if not (data := end.recv(2**16)):
                        return
                    other[end].sendall(data)
