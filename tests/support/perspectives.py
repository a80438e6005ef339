"""Answers for the perspectives protocol."""

import asyncio
import re

from debatebot_workers.engine import Engine
from debatebot_workers.protocols.perspectives import run
from debatebot_workers.protocols.perspectives.voices import HANDLES, NAMES
from tests.support.briefs import brief
from tests.support.models import ScriptedModels


def point(claim, argument="", quote="", path=""):
    return {"claim": claim, "argument": argument, "quote": quote, "path": path}


def points(voice, count=3):
    return [point(f"Claim {n} of the {voice}.", f"Argument {n}.") for n in range(1, count + 1)]


def statement(text, *cited):
    return {"text": text, "points": list(cited)}


class Script:
    """Every voice makes three points of its own, unless `says` has its points, its raw answer or an exception.

    Other keywords are laid over the synthesis.
    """

    def __init__(self, decision="Proceed", *, says=(), window=200_000, **synthesis):
        self.says, self.synthesis = dict(says), synthesis | {"decision": decision}
        self.models = ScriptedModels(lambda voice, sent: self.answer(voice, sent.prompt), window)

    def run(self, **overrides):
        return asyncio.run(run(brief(**overrides), Engine(self.models)))

    def requests(self, voice):
        return [sent for by, _, sent in self.models.requests if by == voice]

    def __call__(self, call):
        """As the stand-in model server's answer."""
        voices = (voice for voice, name in NAMES.items() if f"You are the {name}." in call.prompt)
        return self.answer(next(voices, "synthesizer"), call.prompt)

    def answer(self, voice, prompt):
        said = self.says.get(voice)
        if isinstance(said, Exception):
            raise said
        if isinstance(said, str):
            return said
        if voice != "synthesizer":
            return {"points": points(voice) if said is None else said}
        firsts = re.findall(rf"^((?:{'|'.join(HANDLES.values())}) point 1):", prompt, re.MULTILINE)
        return {
            "topic": "Whether to export orders.",
            "strongest": [{"point": cited, "summary": "It matters."} for cited in firsts],
            "disagreements": [],
            "false_consensus": [],
            "grounds": firsts[:1],
            "justification": "That settles it.",
            "actions": [],
        } | self.synthesis
