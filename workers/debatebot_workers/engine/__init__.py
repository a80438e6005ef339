"""Asks models questions and returns checked answers. It knows no protocol and no provider."""

from debatebot_workers.engine.asking import Engine, NoAnswer, Question
from debatebot_workers.engine.exhibits import count_tokens, fence
from debatebot_workers.engine.model import Tier

__all__ = ["Engine", "NoAnswer", "Question", "Tier", "count_tokens", "fence"]
