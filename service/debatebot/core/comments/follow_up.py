"""The description of an issue that we file for a row."""

from debatebot.core.comments.answers import SIGNED
from debatebot.core.comments.layout import Piece, pieces, to_markdown
from debatebot.core.comments.record_comment import finding_blocks
from debatebot.core.document import Paragraph
from debatebot.core.history import Replied
from debatebot.core.markdown import PLAIN, link
from debatebot.core.record import Row
from debatebot.core.subject import Subject


def follow_up_body(row: Row, subject: Subject, reply: Replied, reason: str | None) -> str:
    origin = (
        f"{row.id} ({row.severity.title()}) from the debate on {link(subject.name, subject.url)}, "
        f"as decided by {link(reply.by.name, reply.url)}."
    )
    details = pieces([Paragraph(label="Reason", text=reason or ""), *finding_blocks(row)])
    return to_markdown([Piece(origin), *details, Piece(SIGNED)], PLAIN)
