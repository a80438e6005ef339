"""Answers for the moderated protocol."""

import asyncio
import re

from debatebot_workers.engine import Engine
from debatebot_workers.protocols.moderated import run
from tests.support.briefs import SUBJECT, brief
from tests.support.models import ScriptedModels

PASSAGE = "Any logged-in user can download every order."
assert PASSAGE in SUBJECT.description


def note(advice, comment, passage=PASSAGE, suggestion=""):
    return {"passage": passage, "path": "", "comment": comment, "advice": advice, "suggestion": suggestion}


def response(move, revision="", reply=None):
    texts = {"revision": revision, "satisfies": "", "trade_off": ""}
    return {"reply": f"I {move}." if reply is None else reply, "move": move} | texts


NOTES = {"reader": [note("keep", "I needed this.")], "hemingway": [note("cut", "Dead weight.")]}


class Script:
    """A debate in which only what a test cares about is spelled out. By default Reader and Hemingway both hold.

    `notes` is {reviewer: [note]}. `tensions` is {name: (comment, comment)} and `consensus` is {issue: [comment]}.
    `moves` is {reviewer: [one for each time asked]}, each "hold", "concede", "propose WORDING" or a whole answer.
    `instead` is {(step, voice): answer}, where the answer may be an exception.
    """

    def __init__(self, notes=NOTES, *, tensions=None, consensus=(), moves=(), instead=(), window=200_000):
        self.notes, self.consensus, self.moves, self.instead = notes, dict(consensus), dict(moves), dict(instead)
        self.tensions = {"The opening": ("I needed this.", "Dead weight.")} if tensions is None else tensions
        self.models = ScriptedModels(lambda voice, sent: self.answer(voice, sent.schema.__name__, sent.prompt), window)

    def run(self, **overrides):
        return asyncio.run(run(brief(**overrides), Engine(self.models)))

    def asked(self, step):
        """(voice, request) for each call of a step: review, agenda, response or synthesis."""
        return [(by, sent) for by, _, sent in self.models.requests if _step(sent.schema.__name__) == step]

    def __call__(self, call):
        """As the stand-in model server's answer."""
        character = re.search(r"^You are ([A-Z]\w+)", call.prompt, re.MULTILINE)
        return self.answer(character[1].lower() if character else "moderator", call.schema_name, call.prompt)

    def answer(self, voice, schema_name, prompt):
        step = _step(schema_name)
        if (step, voice) in self.instead:
            if isinstance(answer := self.instead[step, voice], Exception):
                raise answer
            return answer
        if step == "review":
            return {"notes": self.notes.get(voice, []), "overall": f"So says {voice}."}
        if step == "agenda":
            return self._agenda(prompt)
        if step == "response":
            move = self.moves.get(voice, ["hold"])[len(re.findall(rf"^Round \d, {voice}", prompt, re.M | re.I))]
            return response(*move.split(" ", 1)) if isinstance(move, str) else move
        glosses = [{"tension": n, "meaning": "Pace or ease.", "next_step": "Pick one."} for n in range(1, 5)]
        return {"tensions": glosses, "hard_question": "Whom is it for?"}

    def _agenda(self, prompt):
        def number(comment):
            return note_number(prompt, comment)

        tensions = [
            {"first_note": number(first), "second_note": number(second), "name": name, "nature": "Cut vs. Keep"}
            for name, (first, second) in self.tensions.items()
        ]
        consensus = [{"notes": [*map(number, said)], "issue": issue} for issue, said in self.consensus.items()]
        return {"context": "A notice for customers.", "tensions": tensions, "consensus": consensus}


def note_number(prompt, comment):
    """Under which the moderator is shown the note whose comment starts so. 0 if there is none."""
    found = re.search(rf'title="Note (\d+), by \w+">\n{re.escape(comment)}', prompt)
    return int(found[1]) if found else 0


def _step(schema_name):
    return schema_name.removeprefix("Moderated").lower()
