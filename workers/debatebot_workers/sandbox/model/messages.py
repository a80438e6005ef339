"""The wire format of Anthropic's /v1/messages."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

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

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_ALWAYS_THINKS = re.compile(r"claude-(opus|sonnet)-5-[56]")
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "maxItems"}


def read_call(body: Json) -> Call:
    blocks = _message_blocks(body)
    cut = max((n + 1 for n, block in enumerate(blocks) if block.get("cache_control")), default=0)
    system = joined(blocks_of(body.get("system", [])))
    return Call(body["model"], system, joined(blocks[:cut]), joined(blocks[cut:]), _schema(body), body["max_tokens"])


def objections(body: Json) -> Iterator[str]:
    """Why the API would answer 400."""
    blocks = [*blocks_of(body.get("system", [])), *_message_blocks(body)]
    if not all(block["text"].strip() for block in blocks):
        yield "messages: text content blocks must contain non-whitespace text"
    if sum(bool(block.get("cache_control")) for block in blocks) > 4:
        yield "A maximum of 4 blocks with cache_control may be provided."
    if body["max_tokens"] == 0 and (body.get("stream") or _schema(body)):
        yield "max_tokens: 0 cannot be used with streaming or an output format."
    if _ALWAYS_THINKS.match(body["model"]):
        if body["messages"][-1]["role"] == "assistant":
            yield "This model does not support assistant message prefill."
        if body.get("tool_choice", {}).get("type") in ("any", "tool"):
            yield "tool_choice: forced tool use is not supported for this model."
        if body.get("thinking", {}).get("type") in ("enabled", "disabled"):
            yield "thinking: only adaptive thinking is supported for this model."
    yield from (f"output_config.format.schema: {fault}" for fault in _schema_faults(_schema(body)))


def _message_blocks(body: Json) -> list[Json]:
    return [block for message in body["messages"] for block in blocks_of(message["content"])]


def _schema(body: Json) -> Json:
    return dict(body.get("output_config", {}).get("format", {}).get("schema", {}))


def _schema_faults(schema: Json) -> Iterator[str]:
    try:
        nodes = list(_walk(schema, schema.get("$defs", {})))
    except RecursionError:
        yield "recursive schemas are not supported"
        return
    for node in nodes:
        yield from (f"'{bound}' is not supported" for bound in sorted(_BOUNDS & node.keys()))
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield "for 'object' type, 'additionalProperties' must be explicitly set to false"
    if sum(len(node.get("properties", {}).keys() - node.get("required", [])) for node in nodes) > 24:
        yield "too many optional parameters (limit: 24)"
    if sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes) > 16:
        yield "too many parameters with union types (limit: 16)"


def _walk(node: Json, definitions: Json) -> Iterator[Json]:
    node = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    yield node
    children = [*node.get("properties", {}).values(), *node.get("anyOf", []), *node.get("allOf", []), node.get("items")]
    for child in filter(None, children):
        yield from _walk(child, definitions)


def error_body(error: HttpError) -> Json:
    return {"type": "error", "error": {"type": _ERROR_TYPES.get(error.status, "api_error"), "message": error.message}}


def whole(call: Call, answer: Answer) -> Json:
    content = [{"type": "thinking", "thinking": "", "signature": "stand-in"}]
    if text := text_of(answer):
        content.append({"type": "text", "text": text})
    return _message(call) | _stop(answer) | {"content": content}


def events(call: Call, answer: Answer) -> Iterator[bytes]:
    yield _event("message_start", message=_message(call) | {"usage": asdict(call.usage) | {"output_tokens": 1}})
    yield _event("content_block_start", index=0, content_block={"type": "thinking", "thinking": "", "signature": ""})
    yield _event("ping")
    yield _event("content_block_delta", index=0, delta={"type": "signature_delta", "signature": "stand-in"})
    yield _event("content_block_stop", index=0)
    if pieces := pieces_of(answer):
        yield _event("content_block_start", index=1, content_block={"type": "text", "text": ""})
        for piece in pieces:
            yield _event("content_block_delta", index=1, delta={"type": "text_delta", "text": piece})
        if isinstance(answer, Overloaded):
            yield _event("error", error=error_body(HttpError(529, "Overloaded"))["error"])
        if isinstance(answer, Overloaded | StreamCut):
            return
        yield _event("content_block_stop", index=1)
    yield _event("message_delta", delta=_stop(answer), usage=asdict(call.usage))
    yield _event("message_stop")


def _message(call: Call) -> Json:
    identity = {"id": "msg_stand_in", "type": "message", "role": "assistant", "model": call.model}
    return identity | {"content": [], "stop_reason": None, "stop_sequence": None, "usage": asdict(call.usage)}


def _stop(answer: Answer) -> Json:
    if isinstance(answer, Refusal):
        return {"stop_reason": "refusal", "stop_details": {"type": "refusal", "category": "cyber", "explanation": None}}
    return {"stop_reason": "max_tokens" if isinstance(answer, ThinkingOnly | CutOff) else "end_turn"}


def _event(kind: str, **fields: Any) -> bytes:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
