"""Scripted stand-ins for the four model APIs, on loopback."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
CHILD_PROMPT = "[[child]]"


@dataclass
class Step:
    """One tool call. Text as input makes it a freeform call; `result` is what the model got back."""

    tool: str
    input: Json | str
    child: bool = False
    namespace: str | None = None
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:20]}")
    sent: bool = False
    result: str | None = None


class Model(ThreadingHTTPServer):
    def __init__(self, steps: list[Step]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps = steps
        self.heard = ""
        self.turns_ended = 0
        # With one, a request that lacks it is a side job left from an earlier turn.
        self.prompt = ""
        self.is_side_job = False
        self.lock = threading.Lock()
        self.main_thread: str | None = None
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def next_step(self, child: bool) -> Step | None:
        if self.is_side_job:
            return None
        step = next((step for step in self.steps if not step.sent and step.child == child), None)
        if step:
            step.sent = True
        elif not child:
            self.turns_ended += 1
        return step

    def record(self, call_id: str, result: Any) -> None:
        if isinstance(result, list):
            result = "".join(part.get("text", "") for part in result)
        for step in self.steps:
            if step.id in call_id and step.result is None:
                step.result = result

    def answer(self, path: str, text: str, thread: str | None) -> list[Json]:
        with self.lock:
            self.heard += text
            self.is_side_job = self.prompt not in text
            if path.endswith("/messages"):
                return self.anthropic(json.loads(text))
            if path.endswith("/responses"):
                return self.openai(json.loads(text), thread)
            if path.endswith("/chat/completions"):
                return self.chat(json.loads(text))
            return self.google(json.loads(text)) if path.endswith(":streamGenerateContent") else []

    def anthropic(self, body: Json) -> list[Json]:
        for message in body["messages"]:
            for block in [] if isinstance(message["content"], str) else message["content"]:
                if block["type"] == "tool_result":
                    self.record(block["tool_use_id"], block.get("content", ""))
        # A request without tools is a side job, such as making a title.
        step = self.next_step(CHILD_PROMPT in json.dumps(body["messages"][0])) if body.get("tools") else None
        start: Json = {"type": "text", "text": ""}
        delta: Json = {"type": "text_delta", "text": "done"}
        if step:
            start = {"type": "tool_use", "id": step.id, "name": step.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
        usage = {"input_tokens": 30000, "output_tokens": 7}
        reply = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": body["model"]}
        return [
            {"type": "message_start", "message": {**reply, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": start},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if step else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]

    def openai(self, body: Json, thread: str | None) -> list[Json]:
        # A request for text in some format is a side job, such as making a title.
        is_turn = not (body.get("text") or {}).get("format")
        self.main_thread = self.main_thread or (thread if is_turn else None)
        for entry in body["input"]:
            if entry.get("type", "").endswith("_output"):
                self.record(entry["call_id"], entry.get("output", ""))
        item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        if is_turn and (step := self.next_step(thread != self.main_thread)):
            item = {"call_id": step.id, "name": step.tool, "namespace": step.namespace}
            if isinstance(step.input, str):
                item |= {"type": "custom_tool_call", "input": step.input}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(step.input)}
        usage = {"input_tokens": 50000, "output_tokens": 100, "total_tokens": 50100}
        return [
            {"type": "response.created", "response": {"id": "response"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response", "usage": usage}},
        ]

    def chat(self, body: Json) -> list[Json]:
        messages = body["messages"]
        for message in messages:
            if message["role"] == "tool":
                self.record(message["tool_call_id"], message["content"])
        is_child = any(CHILD_PROMPT in json.dumps(message) for message in messages if message["role"] == "user")
        reply: Json = {"role": "assistant", "content": "done"}
        step = self.next_step(is_child) if body.get("tools") else None
        if step:
            call: Json = {"type": "function", "function": {"name": step.tool, "arguments": json.dumps(step.input)}}
            if isinstance(step.input, str):
                call = {"type": "custom", "custom": {"name": step.tool, "input": step.input}}
            reply = {"role": "assistant", "tool_calls": [{"index": 0, "id": step.id, **call}]}
        head = {"id": f"reply_{uuid.uuid4().hex}", "created": 0, "model": body["model"]}
        end = {"index": 0, "finish_reason": "tool_calls" if step else "stop"}
        usage = {"prompt_tokens": 20000, "completion_tokens": 10, "total_tokens": 20010}
        if not body.get("stream"):
            return [{**head, "object": "chat.completion", "choices": [{**end, "message": reply}], "usage": usage}]
        head["object"] = "chat.completion.chunk"
        return [
            {**head, "choices": [{"index": 0, "delta": reply, "finish_reason": None}]},
            {**head, "choices": [{**end, "delta": {}}], "usage": usage},
        ]

    def google(self, body: Json) -> list[Json]:
        for content in body["contents"]:
            for part in content["parts"]:
                if response := part.get("functionResponse"):
                    self.record(response["id"], " ".join(map(str, response["response"].values())))
        reply: Json = {"text": "done"}
        if body.get("tools") and (step := self.next_step(False)):
            reply = {"functionCall": {"id": step.id, "name": step.tool, "args": step.input}}
        return [{"candidates": [{"content": {"role": "model", "parts": [reply]}, "finishReason": "STOP"}]}]


class Handler(BaseHTTPRequestHandler):
    server: Model

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        events = self.server.answer(self.path.split("?")[0], text, self.headers["thread-id"])
        if not events:
            return self.send_error(404)
        self.send_response(200)
        if events[0].get("object") == "chat.completion":
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(events[0]).encode())
            return
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if self.path.endswith("/chat/completions"):
            self.wfile.write(b"data: [DONE]\n\n")
