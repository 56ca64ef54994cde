"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

ANSWER = {
    "description": "Background jobs wait in PostgreSQL, which spares the team a broker.",
    "facts": [{"name": "store", "value": "Postgres"}],
    "entities": [
        {"name": "Postgres", "type": "tech", "description": "A database", "relation": "adopts"},
        {"name": "Mailer", "type": "component", "description": "Sends mail", "relation": "affects"},
    ],
    "edges": [{"from": "Mailer", "to": "Postgres", "label": "polls"}],
    "profile": "Prefers few moving parts.",
}


def completion(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]}).encode()


class Endpoint(ThreadingHTTPServer):
    """Gives `replies` in turn, then ANSWER.

    A reply is the model's content, a raw body (bytes), a status, a status and a body, or a
    function that gives one of those or an iterator of pieces of a body.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.released = [], [], Event()

    def stall(self):
        self.released.wait(60)
        return ANSWER

    def contexts(self):
        return [json.loads(each["messages"][1]["content"].split("\n")[0]) for each in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "path": self.path, "headers": self.headers})
        reply = self.server.replies.pop(0) if self.server.replies else ANSWER
        reply = reply() if callable(reply) else reply
        reply = (reply, b"{}") if isinstance(reply, int) else reply
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        body = completion(body) if isinstance(body, str | dict) else body
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            if status == 429:
                self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.writelines([body] if isinstance(body, bytes) else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Endpoint() as endpoint:
        Thread(target=endpoint.serve_forever, args=(0.01,)).start()
        try:
            yield endpoint
        finally:
            endpoint.released.set()
            endpoint.shutdown()


def use(repo, endpoint, **settings):
    for name, value in {"url": endpoint.url, "model": "stand-in", **settings}.items():
        repo.git("config", f"memo.llm.{name}", value)
