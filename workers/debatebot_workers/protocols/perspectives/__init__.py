"""For "should we do this at all?": five blind perspectives, and one decision drawn from their points."""

from debatebot_workers.protocols.perspectives.steps import run

__all__ = ["run"]
