"""Anthropic's SDK builds much of itself during its first call. This makes that call, to a transport in memory."""

import json
from typing import Any

import anthropic
import httpx2

_USAGE = {"input_tokens": 1, "output_tokens": 1}
_MESSAGE = {"id": "", "type": "message", "role": "assistant", "model": "none", "content": [], "usage": _USAGE}
_EVENTS: list[dict[str, Any]] = [
    {"type": "message_start", "message": _MESSAGE},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": "", "signature": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": ""}},
    {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": ""}},
    {"type": "content_block_stop", "index": 1},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": _USAGE},
    {"type": "message_stop"},
]


async def rehearse_a_call() -> None:
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _EVENTS)
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, text=stream))
    nowhere = httpx2.AsyncClient(transport=transport, trust_env=False)
    async with anthropic.AsyncAnthropic(api_key="none", base_url="http://localhost", http_client=nowhere) as client:
        text: anthropic.types.TextBlockParam = {"type": "text", "text": "", "cache_control": {"type": "ephemeral"}}
        events = await client.messages.create(
            model="none",
            max_tokens=1,
            system="",
            messages=[{"role": "user", "content": [text]}],
            output_config={"format": {"type": "json_schema", "schema": {}}},
            stream=True,
        )
        async for _ in events:
            pass
