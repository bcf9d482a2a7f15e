"""A scripted chat endpoint on loopback. It stands for no real model."""

import json
import math
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedEndpoint(ThreadingHTTPServer):
    """`script` takes a request's body. It returns a text, an HTTP status, a choice, or bytes to send as they are."""

    request_queue_size = 512

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.busy, self.busiest, self.lock = script, [], 0, 0, threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = ["--model", "scripted", "--base-url", self.url]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body | {"key": self.headers["Authorization"]})
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        reply = server.script(body)
        with server.lock:
            server.busy -= 1
        if isinstance(reply, int):
            status, sent = reply, {"error": {"message": f"no logprobs for {self.headers['Authorization']}"}}
        else:
            choice = {"message": {"content": reply}, "finish_reason": "stop"} if isinstance(reply, str) else reply
            status, sent = 200, {"choices": [choice], "usage": {"total_tokens": 10}}
        content = reply if isinstance(reply, bytes) else json.dumps(sent).encode()
        with suppress(OSError):
            self.send_response(status)
            for header in {
                "Content-Type": "application/json",
                "Content-Length": len(content),
                "Retry-After-Ms": 1,
            }.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments):
        pass


def last(request):
    return request["messages"][-1]["content"]


def first_token(**probabilities):
    top = [{"token": token, "logprob": math.log(p)} for token, p in probabilities.items()]
    return {"message": {"content": ""}, "finish_reason": "length", "logprobs": {"content": [{"top_logprobs": top}]}}


def run_model(dataset, script, task="run", **fields):
    """Returns the endpoint, with what it was sent and what the run said."""
    from annotation import model_runs
    from benchmarks.importing.summary import quietly

    with ScriptedEndpoint(script) as endpoint:
        run = model_runs.prepare(dataset, task, {"model": "scripted", "base_url": endpoint.url} | fields)
        endpoint.forecast = run.forecast()
        endpoint.said = "\n".join(run.carry_out(quietly))
    return endpoint
