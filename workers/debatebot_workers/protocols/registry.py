"""The one place that names the protocols."""

from debatebot.core.base import DebatebotError
from debatebot_workers.protocols import panel
from debatebot_workers.protocols.brief import DebateProtocol

PROTOCOLS: dict[str, DebateProtocol] = {
    "panel": panel.run,
}


def find_protocol(name: str) -> DebateProtocol:
    if name not in PROTOCOLS:
        raise DebatebotError(f"There is no protocol called {name}. Choose from: {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]
