"""Caps on what is spent, on how many calls run at once, and on how often a person may ask."""

from debatebot_workers.spend.allowance import claim_debate
from debatebot_workers.spend.meter import local_meter, shared_meter

__all__ = ["claim_debate", "local_meter", "shared_meter"]
