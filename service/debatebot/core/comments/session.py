"""What the bot says in an agent session. None of it is signed: a copy in the thread must not pass for a record."""

from debatebot.core.comments import answers
from debatebot.core.comments.layout import clip
from debatebot.core.gate import Gate
from debatebot.core.history import Asked, History
from debatebot.core.markdown import inline, link

ACKNOWLEDGEMENT = "Reading the issue and its thread."
RECORDED = "Recorded."
NO_COMMAND = "I found no command in that. Write `help` to see the ones I know."
NOTHING_ASKED = "I can't find the comment that called me here, so I have done nothing."
STOPPED = "Stopped."

# What the history shows for an act that has no words.
DELEGATED = "(delegated the issue to the bot)"
PRESSED_STOP = "(pressed stop)"

_MOST_ROWS = 30


def open_rows(gate: Gate, history: History, record_url: str) -> str:
    rows = [f"- **{it.row.id}** {inline(clip(it.row.title, 200))}" for it in gate.open_rows[:_MOST_ROWS]]
    if not rows:
        return f"{answers.gate_summary(gate, history)}\n\nReply `/debate` to debate it again."
    more = [f"- and {len(gate.open_rows) - len(rows)} more"] if len(gate.open_rows) > len(rows) else []
    first = gate.open_rows[0].row.id
    ask = (
        f"What do you decide? Read {link('the record', record_url)}, then reply here with, for example, "
        f"`agree {first}`, `override {first}: reason`, `defer {first}` or `agree all`."
    )
    return "\n\n".join([answers.gate_summary(gate, history), "\n".join(rows + more), ask])


def question(asked: Asked) -> str:
    return f"**One question before the debate.** {inline(asked.question[:1500])}\n\nReply here with your answer."


def settled(gate: Gate, history: History, record_url: str) -> str:
    record = [f"The findings are in {link('the record', record_url)}."] if record_url else []
    return "\n\n".join([answers.gate_summary(gate, history), *record])


def stop_refused(cause: str) -> str:
    return f"I'll say no more here, but the debate goes on. {inline(cause)}"
