from hypothesis import given, settings
from hypothesis import strategies as st

from debatebot.core.commands import AgreeAll, Explain, Unclear
from debatebot.core.replies import might_be_command, parse_reply

WORDS = [
    *(
        "agree",
        "agreed",
        "agre",
        "all",
        "al",
        "except",
        "but",
        "override",
        "reject",
        "defer",
        "reopen",
        "to",
        "because",
    ),
    *(
        "C1",
        "c2",
        "I3",
        "N1",
        "E1",
        "C1-C3",
        "C",
        "1",
        "ENG-42",
        "#12",
        "internal",
        "if",
        "I",
        "and",
        "thanks",
        "ａｌｌ",
    ),
    *("/debate", "/debat", "\\debat", "skip", "status", "answer", "panel", "@debatebot", "ID", "Decision", "👍", "👎"),
]
MARKS = [*" \n\t:,.-?|*_`\"'()[]<>\\", "\n\n", ": ", "~~", "<b>", "&#97;", "\u200b", "—", "- [ ] ", "<!--", "-->", "\r"]
COMMANDS = [
    "agree all",
    "agree all except C2: internal",
    "override C1: rare",
    "C1: agreed",
    "/debate",
    "/debate skip: fire",
]

pieces = st.sampled_from([*WORDS, *(f"{word} " for word in WORDS), *MARKS, *COMMANDS])
replies = st.lists(pieces, max_size=10).map("".join)
thorough = settings(max_examples=300)


@thorough
@given(replies | st.text())
def test_any_text_gives_commands_or_a_short_cause(text):
    result = parse_reply(text)
    assert isinstance(result, tuple) or (len(result.cause) < 500 and result.cause.count("`") % 2 == 0)


@thorough
@given(replies)
def test_the_hint_misses_nothing_that_needs_an_answer(text):
    result = parse_reply(text)
    if isinstance(result, Unclear) or not all(isinstance(command, Explain) for command in result):
        assert might_be_command(text)


@given(replies, st.sampled_from(COMMANDS))
def test_nothing_in_a_quote_code_block_or_comment_is_a_command(text, command):
    lines = f"{text}\n{command}".splitlines()
    assert parse_reply("\n".join(f"> {line}" for line in lines)) == ()
    assert parse_reply("\n".join(f"    {line}" for line in lines)) == ()
    assert parse_reply("\n".join(["~" * 30, *lines, "~" * 30])) == ()
    assert parse_reply("\n".join(["<!--", *(line.replace(">", "") for line in lines), "-->"])) == ()


@thorough
@given(st.lists(st.sampled_from([*WORDS, ",", ".", ":", "-", "\n", "\n\n"]), max_size=5).map(" ".join))
def test_agree_all_never_silently_covers_a_row_that_is_named_after_it(between):
    result = parse_reply(f"agree all {between} I2")
    if not isinstance(result, Unclear):
        excepted = [each.row for command in result if isinstance(command, AgreeAll) for each in command.exceptions]
        assert "I2" in excepted or any("I2" in getattr(command, "rows", ()) for command in result)


def test_the_hint_passes_over_plain_talk():
    assert not might_be_command("Pushed a fix, see https://example.com/runs/7. Merging on Friday.")
