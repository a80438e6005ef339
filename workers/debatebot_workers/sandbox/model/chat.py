"""The wire format of OpenAI's /v1/chat/completions."""

import json
from collections.abc import Iterator

from debatebot_workers.sandbox.model.calls import (
    Answer,
    Call,
    CutOff,
    HttpError,
    Json,
    Overloaded,
    Refusal,
    StreamCut,
    ThinkingOnly,
    blocks_of,
    joined,
    pieces_of,
    text_of,
)


def read_call(body: Json) -> Call:
    def said_by(*roles: str) -> str:
        return joined([block for m in body["messages"] if m["role"] in roles for block in blocks_of(m["content"])])

    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    max_tokens = body.get("max_completion_tokens") or body.get("max_tokens", 0)
    return Call(body["model"], said_by("system", "developer"), "", said_by("user"), schema, max_tokens)


def error_body(error: HttpError) -> Json:
    kind = "invalid_request_error" if error.status < 500 else "server_error"
    return {"error": {"message": error.message, "type": kind, "param": None, "code": None}}


def whole(call: Call, answer: Answer) -> Json:
    message = {"role": "assistant", "content": text_of(answer) or None} | _aside(answer)
    choice = {"index": 0, "message": message, "finish_reason": _finish(answer)}
    return _envelope(call, "chat.completion") | {"choices": [choice], "usage": _usage(call)}


def events(call: Call, answer: Answer, *, with_usage: bool) -> Iterator[bytes]:
    envelope = _envelope(call, "chat.completion.chunk")

    def chunk(delta: Json, finish: str | None = None) -> bytes:
        return _event(envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    yield chunk({"role": "assistant", "content": None} | _aside(answer))
    yield from (chunk({"content": piece}) for piece in pieces_of(answer))
    if isinstance(answer, Overloaded):
        yield _event(error_body(HttpError(503, "The server is overloaded.")))
    if isinstance(answer, Overloaded | StreamCut):
        return
    yield chunk({}, _finish(answer))
    if with_usage:
        yield _event(envelope | {"choices": [], "usage": _usage(call)})
    yield b"data: [DONE]\n\n"


def _envelope(call: Call, kind: str) -> Json:
    return {"id": "chatcmpl-stand-in", "object": kind, "created": 0, "model": call.model}


def _aside(answer: Answer) -> Json:
    if isinstance(answer, Refusal):
        return {"refusal": "I can't help with that."}
    return {"reasoning_content": "Let me think."} if isinstance(answer, ThinkingOnly) else {}


def _finish(answer: Answer) -> str:
    return "length" if isinstance(answer, ThinkingOnly | CutOff) else "stop"


def _usage(call: Call) -> Json:
    sent, received = call.usage.input_tokens, call.usage.output_tokens
    return {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}


def _event(data: Json) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()
