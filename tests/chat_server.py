"""A stand-in for an OpenAI-compatible server, on loopback, with a real one's bad habits."""

import json
import time
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from types import SimpleNamespace


def about_superb(prompt, times):
    """Answer as the planted dataset is labelled. `times` counts this prompt's requests from 1."""
    count = prompt.split().count("superb")
    return json.dumps({"label": "positive" if count else "negative", "quotes": ["superb"] * count})


@contextmanager
def serving(answer=about_superb):
    """`answer` returns the text, or a status with its body and headers.

    So may `server.intercept`, which is given the whole request first.
    """
    server = SimpleNamespace(answer=answer, intercept=lambda request: None, seen=[], most_at_once=0)
    lock, times, active = Lock(), Counter(), set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = request["messages"][-1]["content"]
            with lock:
                times[prompt] += 1
                count = times[prompt]
                active.add(self)
                server.most_at_once = max(server.most_at_once, len(active))
                key = self.headers["Authorization"]
                server.seen.append(SimpleNamespace(**request, key=key, at=time.monotonic()))
            reply = server.intercept(request) or server.answer(prompt, count)
            if isinstance(reply, str):
                reply = completion(reply)
            status, body, headers = reply
            if self.path != "/v1/chat/completions":
                status, body = 404, {"detail": "Not Found"}
            active.discard(self)
            with suppress(OSError):  # the client may have given up
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        Thread(target=listening.serve_forever, args=(0.01,)).start()
        server.url = f"http://127.0.0.1:{listening.server_port}/v1"
        try:
            yield server
        finally:
            listening.shutdown()


def completion(content, finish_reason="stop", **more):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], **more}, {}


def error(status, message="", headers=None, **more):
    return status, {"error": {"message": message, **more}}, headers or {}
