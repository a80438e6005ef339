"""The labels that ask for a debate, and those that answer."""

from enum import StrEnum

REQUEST_LABEL = "needs-debate"


class GateLabel(StrEnum):
    RUNNING = "debate:running"
    BLOCKED = "debate:blocked"
    PASSED = "debate:passed"
    SKIPPED = "debate:skipped"
    FAILED = "debate:failed"


def is_request_label(name: str) -> bool:
    """`needs-debate`, or `needs-debate:council` to choose a protocol."""
    return name.lower().partition(":")[0].strip() == REQUEST_LABEL


def requested_protocol(label: str) -> str | None:
    return label.lower().partition(":")[2].strip() or None


def is_gate_label(name: str) -> bool:
    return name.lower() in tuple(GateLabel)
