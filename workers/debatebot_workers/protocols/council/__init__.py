"""For one hard decision: scouts, blind specialists, a verifier and a synthesizer, and then an ADR on approval."""

from debatebot_workers.protocols.council.files import offer
from debatebot_workers.protocols.council.options import Options
from debatebot_workers.protocols.council.steps import run

__all__ = ["Options", "offer", "run"]
