"""The default protocol: blind reviews, a cross-examination, and a tally done by code."""

from debatebot_workers.protocols.panel.steps import run

__all__ = ["run"]
