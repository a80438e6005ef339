"""Reading the web pages, and giving them stored cases to show."""

import json
import re
from html import unescape
from pathlib import Path

from debatebot.core.case import Case

STORED = (Path(__file__).parents[1] / "fixtures" / "format-1" / "case.json").read_text(encoding="utf-8")


def words(response):
    assert response.status_code == 200, response.text
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?(a|b|code)\b[^>]*>", "", response.text))).split())


def page_of(issue):
    return f"/debates/linear/{issue.issue.id}"


def store_copies(bot, count, **changes):
    with bot.redis.pipeline() as together:
        for n in range(count):
            case = Case.model_validate(json.loads(STORED) | changes)
            ref = case.subject.ref.model_copy(update={"id": str(n)})
            case.subject = case.subject.model_copy(update={"ref": ref, "name": f"OLD-{n}"})
            together.set(f"debatebot:case:{ref.key}", case.model_dump_json())
        together.execute()
