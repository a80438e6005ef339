"""Hands this process's HTTP requests straight to a stand-in, since sockets and parsing cost more than the answers.

The clients still write each request and read each reply. Git and other processes go through the stand-in's socket,
as do the tests of the clients themselves.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO

import httpx2
import requests
from github.Requester import HTTPRequestsConnectionClass, RequestsResponse

from debatebot_workers.sandbox.server import HangUp, HttpRequest

_THREADS = ThreadPoolExecutor(64)  # a scripted answer may wait for something, and an event loop can't


class Shortcut:
    def __init__(self, monkeypatch):
        self._stand_ins = []
        self._take_over_pygithub(monkeypatch)
        self._take_over(monkeypatch, httpx2.HTTPTransport, "handle_request", _for_httpx)
        self._take_over(monkeypatch, httpx2.AsyncHTTPTransport, "handle_async_request", _for_async_httpx)

    def to(self, stand_in):
        self._stand_ins.append(stand_in)
        return stand_in

    def _take_over(self, monkeypatch, transport, name, directly):
        usually = getattr(transport, name)

        def send(instance, request, **options):
            found = self._stand_in_at(str(request.url))
            return directly(found, request) if found else usually(instance, request, **options)

        monkeypatch.setattr(transport, name, send)

    def _take_over_pygithub(self, monkeypatch):
        usually = HTTPRequestsConnectionClass.getresponse

        def send(connection):
            found = self._stand_in_at(f"http://{connection.host}:{connection.port}/")
            return _for_pygithub(found, connection) if found else usually(connection)

        monkeypatch.setattr(HTTPRequestsConnectionClass, "getresponse", send)

    def _stand_in_at(self, url):
        return next((it for it in self._stand_ins if url.startswith(f"{it.url}/")), None)


def _ask(stand_in, method, path, headers, body):
    return stand_in.respond(HttpRequest(method, path, {name.lower(): value for name, value in headers.items()}, body))


def _for_pygithub(stand_in, connection):
    path, body = requests.utils.requote_uri(connection.url), (connection.input or "").encode()
    try:
        said = _ask(stand_in, connection.verb, path, connection.headers, body)
    except HangUp:
        raise requests.ConnectionError from None
    response = requests.Response()
    response.status_code, response.raw = said.status, BytesIO(said.body)
    response.headers.update(said.headers)
    response.encoding = requests.utils.get_encoding_from_headers(response.headers)
    return RequestsResponse(response)


def _for_httpx(stand_in, request):
    try:
        said = _ask(stand_in, request.method, request.url.raw_path.decode(), request.headers, request.content)
    except HangUp:
        raise httpx2.RemoteProtocolError("The server hung up before it answered.") from None
    return httpx2.Response(said.status, headers=said.headers, stream=_Body(said.body))


async def _for_async_httpx(stand_in, request):
    return await asyncio.wrap_future(_THREADS.submit(_for_httpx, stand_in, request))


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, body):
        self._arrived, self._is_whole = bytearray(), False
        with suppress(HangUp):
            for chunk in [body] if isinstance(body, bytes) else body:
                self._arrived += chunk
            self._is_whole = True

    def __iter__(self):
        yield bytes(self._arrived)
        if not self._is_whole:
            raise httpx2.RemoteProtocolError("The server hung up in mid-answer.")

    async def __aiter__(self):
        for chunk in self:
            yield chunk
