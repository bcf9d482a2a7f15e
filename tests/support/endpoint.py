"""A scripted chat endpoint on loopback. It stands for no real model."""

import json
import math
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Response(NamedTuple):
    status: int
    body: Any
    headers: dict = {}


def error(status, message="", /, **fields):
    return Response(status, {"error": {"message": message, **fields}})


def choice(content, finish_reason="stop"):
    return {"message": {"content": content}, "finish_reason": finish_reason}


def completion(only_choice, **usage):
    return Response(200, {"choices": [only_choice], "usage": {"total_tokens": 10} | usage})


class ScriptedEndpoint(ThreadingHTTPServer):
    """`script` takes a request's body. It returns a text, an HTTP status, a choice, bytes, or a whole `Response`."""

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
        status, sent, headers = self.response_for(reply)
        content = sent if isinstance(sent, bytes) else json.dumps(sent).encode()
        usual = {"Content-Type": "application/json", "Content-Length": len(content), "Retry-After-Ms": 1}
        with suppress(OSError):
            self.send_response(status)
            for header in (usual | headers).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def response_for(self, reply):
        if isinstance(reply, Response):
            return reply
        if isinstance(reply, int):
            return error(reply, f"no logprobs for {self.headers['Authorization']}")
        if isinstance(reply, bytes):
            return Response(200, reply)
        return completion(choice(reply) if isinstance(reply, str) else reply)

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
    with ScriptedEndpoint(script) as endpoint:
        _run(endpoint, dataset, task, fields)
    return endpoint


def run_unfinished(dataset, script, task="run", **fields):
    """The same, for a run that must end with more to get."""
    from benchmarks.llm.running import Unfinished

    with ScriptedEndpoint(script) as endpoint:
        try:
            _run(endpoint, dataset, task, fields)
        except Unfinished as ending:
            endpoint.said = str(ending)
            return endpoint
    raise AssertionError(f"The run finished: {endpoint.said}")


def _run(endpoint, dataset, task, fields):
    from annotation.datasets import model_runs
    from benchmarks.progress import quietly

    run = model_runs.prepare(dataset, task, {"model": "scripted", "base_url": endpoint.url} | fields)
    endpoint.forecast = run.forecast()
    endpoint.said = "\n".join(run.carry_out(quietly))
