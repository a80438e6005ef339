"""A webhook that a stand-in would send. The caller posts it, so it can also repeat, drop or reorder it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Delivery:
    body: bytes
    headers: dict[str, str]  # names in lower case
