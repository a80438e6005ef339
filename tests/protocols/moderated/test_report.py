"""The draft and the answers are model-written."""

from pathlib import Path

from tests.support.briefs import SUBJECT, report_of
from tests.support.moderated import Script, note, response

TABLE = "When we wrote v1 in 2019, the whole company fit around one kitchen table."
JARGON = "Going forward, we will be leveraging cursor-based pagination and idempotency keys."
DEADLINE = "On 1 March, v1 will stop answering."
EASY = "Most teams will find the migration easy."
DRAFT = SUBJECT.model_copy(
    update={"title": "We are retiring the v1 API", "description": f"{TABLE} {JARGON}\n\n{EASY} {DEADLINE}"}
)

NOTES = {
    "reader": [
        note("keep", "I felt that people were writing to me, so I read on.", TABLE),
        note("rework", "I nearly stopped before this, and it's the only line I needed.", DEADLINE, "Put it first."),
    ],
    "mom": [
        note("explain", "I read this twice, dear. Is it good news?", JARGON, "Say what each one does for people."),
        note("keep", "This is where I stopped worrying.", EASY),
    ],
    "hemingway": [
        note("cut", "The table is not the news.", TABLE, "Delete the sentence."),
        note("compress", "Six words of fog. Then the nouns.", JARGON, "v2 has cursors and idempotency keys."),
    ],
    "sorkin": [
        note("rework", "You have a clock. A clock! And it's in the last line.", DEADLINE, "Open with the date."),
        note("cut", "Easy? Then why would I start today? I wouldn't.", EASY, "Delete the sentence."),
    ],
}
MOVES = {
    "The kitchen table": {
        "reader": [response("hold", reply="Without it I'm being switched off by a form letter, and I mind more.")],
        "hemingway": [response("hold", reply="Their code is about to break. Do not ask them to be fond of you.")],
    },
    "What v2 brings": {
        "mom": [
            response("hold", reply="Shorter is nice, but I still don't know what they're for."),
            response("hold", reply="Now I follow, dear. But won't the engineers go looking for the proper names?"),
        ],
        "hemingway": [
            response("propose", "In v2, pages never skip a record and a retry is safe.", "Then say what they do.")
            | {"satisfies": "It is short, and needs no glossary.", "trade_off": "The terms that people search for."}
        ],
    },
    "The promise of ease": {
        "mom": [response("concede", reply="Oh. If I'd been told it was easy and it wasn't, I'd feel such a fool.")],
        "sorkin": [response("hold", reply="Who stops worrying? The team that starts on 28 February.")],
    },
}
SYNTHESIS = {
    "tensions": [
        {
            "tension": 1,
            "meaning": "The memory softens bad news, and delays it for a reader who is skimming.",
            "next_step": "Whether the first line earns goodwill or delivers the deadline.",
        },
        {"tension": 2, "meaning": "Anyone could follow it, but it would no longer name the features.", "next_step": ""},
        {"tension": 3, "meaning": "Unsupported reassurance invites delay.", "next_step": "Delete the sentence."},
    ],
    "hard_question": "Is this a farewell to v1, or a warning to the people who still depend on it?",
}


class Announcement(Script):
    def answer(self, voice, schema_name, prompt):
        self.moves = next((moves for name, moves in MOVES.items() if f"Challenge: {name}" in prompt), {})
        answer = super().answer(voice, schema_name, prompt)
        if schema_name == "ModeratedReview":
            answer["overall"] = OVERALL[voice]
        if schema_name == "ModeratedAgenda":
            answer["tensions"][1]["nature"] = "Expand vs. Compress"
        return answer


OVERALL = {
    "reader": "I liked you, and I almost missed that I have to do something.",
    "mom": "It sounds friendly. I only got lost in the middle.",
    "hemingway": "Four sentences. One is needed.",
    "sorkin": "Great ending. Make it the beginning.",
}


def test_the_report_reads_as_it_should():
    script = Announcement(
        NOTES,
        tensions={
            "The kitchen table": ("I felt", "The table"),
            "What v2 brings": ("I read this", "Six words"),
            "The promise of ease": ("This is where", "Easy?"),
        },
        consensus={"The shutdown date is buried in the last line": ["I nearly", "You have a clock"]},
        instead={("synthesis", "moderator"): SYNTHESIS},
    )
    report = report_of(script.run(subject=DRAFT), "moderated", DRAFT)
    assert report == (Path(__file__).parent / "golden/report.md").read_text()
