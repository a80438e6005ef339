"""Pure rules. Nothing here does I/O or imports a client library."""
