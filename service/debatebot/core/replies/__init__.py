"""The exact grammar of replies. It guesses at no meaning, and a reply that is partly unclear counts for nothing."""

from debatebot.core.replies.parser import parse_reply, read_reply
from debatebot.core.replies.signature import SIGNATURE, is_signed
from debatebot.core.replies.words import might_be_command

__all__ = ["SIGNATURE", "is_signed", "might_be_command", "parse_reply", "read_reply"]
