"""A model server on loopback that plays a script, in the dialect of whichever host calls it.

A step is {"text": ...}, {"tool": name, "input": {...}}, or {"status": 400, "body": {...}}.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, *steps):
        """Starts a new script. `requests` then holds the body of each turn asked for, as text."""
        self.steps, self.requests = list(steps), []

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        route = self.path.partition("?")[0]
        if route.lower().endswith("tokens"):
            return self.answer(200, json.dumps({"input_tokens": 10, "totalTokens": 10}))
        step = {"text": "Done."}
        if request.get("tools"):  # Hosts also ask for titles and summaries, without tools.
            self.server.requests.append(json.dumps(request, ensure_ascii=False))
            step = self.server.steps.pop(0) if self.server.steps else step
        if "status" in step:
            return self.answer(step["status"], json.dumps(step["body"]))
        if route.endswith(":generateContent"):
            return self.answer(200, json.dumps(gemini(step, "")[0]))
        dialect = DIALECTS.get(route.rpartition("/")[2], gemini)
        chunks = dialect(step, uuid.uuid4().hex)
        return self.answer(200, "".join(map(server_sent, chunks)), "text/event-stream")

    def answer(self, status, body, content_type="application/json"):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", len(body.encode()))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def server_sent(chunk):
    if isinstance(chunk, str):
        return f"data: {chunk}\n\n"
    name = f"event: {chunk['type']}\n" if "type" in chunk else ""
    return f"{name}data: {json.dumps(chunk)}\n\n"


def anthropic(step, key):
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    ending = {"stop_reason": "tool_use" if "tool" in step else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step, key):
    if "tool" in step:
        item = {"type": "function_call", "call_id": f"call_{key}", **function(step)}
    else:
        content = [{"type": "output_text", "text": step["text"]}]
        item = {"type": "message", "id": f"msg_{key}", "role": "assistant", "content": content}
    return [
        {"type": "response.created", "response": {"id": key}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": key}},
    ]


def completions(step, key):
    if "tool" in step:
        call = {"index": 0, "id": f"call_{key}", "type": "function", "function": function(step)}
        choice = {"delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
    else:
        choice = {"delta": {"role": "assistant", "content": step["text"]}, "finish_reason": "stop"}
    cached = {"prompt_tokens_details": {"cached_tokens": 100}}
    usage = {"prompt_tokens": 110, "completion_tokens": 5, "total_tokens": 115, **cached}
    chunk = {"id": key, "object": "chat.completion.chunk", "choices": [{"index": 0, **choice}]}
    return [chunk | {"usage": usage}, "[DONE]"]


def gemini(step, key):
    part = {"functionCall": {"name": step["tool"], "args": step["input"]}} if "tool" in step else step
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def function(step):
    return {"name": step["tool"], "arguments": json.dumps(step["input"])}


DIALECTS = {"messages": anthropic, "responses": responses, "completions": completions}
