"""A scripted model and a collector of traces, on loopback. It prints its port, then serves.

`POST /save/NAME` writes what has been collected since the last save to NAME.jsonl.
"""

import gzip
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import model
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

LANGSMITH_INFO = {
    "batch_ingest_config": {
        "use_multipart_endpoint": False,
        "size_limit": 100,
        "size_limit_bytes": 20_000_000,
        "scale_up_qsize_trigger": 1000,
        "scale_up_nthreads_limit": 1,
        "scale_down_nempty_trigger": 4,
    }
}
collected = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(json.dumps(LANGSMITH_INFO), status=200 if self.path == "/info" else 404)

    def do_POST(self):
        body = self.body()
        if not self.path.startswith("/"):  # It is every app's proxy, and forwards nothing.
            self.send("{}", status=403)
        elif self.path.startswith("/save/"):
            lines = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in collected)
            Path("recorded", f"{Path(self.path).name}.jsonl").write_text(lines)
            collected.clear()
            self.send("{}")
        elif "protobuf" in self.headers.get("Content-Type", ""):
            kind = ExportLogsServiceRequest if "logs" in self.path else ExportTraceServiceRequest
            collected.append(MessageToDict(kind.FromString(body)))
            self.send("", "application/x-protobuf")
        elif self.path.endswith(("/traces", "/runs/batch", "/ingest")):
            collected.append(json.loads(body))
            self.send("{}")
        else:
            self.send(*model.answer(self.path, json.loads(body)))

    def body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def send(self, text, kind="application/json", status=200):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
