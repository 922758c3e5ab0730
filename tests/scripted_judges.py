"""Judges that play a script: a real process, and a real server on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def configure(**sections):
    """Write the user's own config file. JSON is YAML."""
    path = Path(os.environ["HOME"], ".config/plainbrain/config.yaml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(sections))
    return path


def say(brain, clock, *prompts):
    """Type each prompt a minute after the last, and tick."""
    for prompt in prompts:
        clock.advance(minutes=1)
        brain.observe([{"kind": "message", "speaker": "user", "session": "s1", "text": prompt}])
    report = brain.tick()
    assert report.errors == [], report.errors
    return report


class Program:
    """A shell script that keeps its arguments and its stdin, and then runs `body`."""

    def __init__(self, folder, name, body):
        folder.mkdir(exist_ok=True)
        self.path = folder / name
        self.play(body)

    def play(self, body):
        notes = f"echo \"child=$BRAIN_CHILD $*\" >> '{self.path}.calls'; cat > '{self.path}.prompt'"
        self.path.write_text(f"#!/bin/sh\n{notes}\n{body}\n")
        self.path.chmod(0o755)

    @property
    def calls(self):
        log = Path(f"{self.path}.calls")
        return log.read_text().splitlines() if log.exists() else []

    @property
    def prompt(self):
        return Path(f"{self.path}.prompt").read_text()


def prints(answer):
    return f"cat <<'END'\n{answer if isinstance(answer, str) else json.dumps(answer)}\nEND"


def completion(answer, finish_reason="stop"):
    content = answer if isinstance(answer, str) else json.dumps(answer)
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}, {}


class Endpoint(ThreadingHTTPServer):
    """Each reply is (status, body, headers), a function of the request, or None to hang. The last repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.settings = {"url": f"http://127.0.0.1:{self.server_port}/v1", "model": "small"}
        self.replies, self.requests, self.keys, self.headers = [], [], [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(request)
        server.keys.append(self.headers["authorization"])
        server.headers.append(dict(self.headers))
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        if reply is None:
            server.closing.wait()
            return
        status, body, headers = reply(request) if callable(reply) else reply
        self.send_response(status)
        for name, value in ({"content-type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass
