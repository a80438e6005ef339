"""One TLS context for the process."""

import functools
import ssl

import httpx2


@functools.cache
def tls_context() -> ssl.SSLContext:
    """Loading the certificates takes longer than most jobs do, so workers load them once, before they fork."""
    return httpx2.create_ssl_context()
