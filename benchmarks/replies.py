"""Times the reply parser on a comment of GitHub's largest size, and on ten times that.

Run with `python -m benchmarks.replies`. Each figure is the best of three, in processor time. Linear is a ratio near 10.
"""

import time
import timeit

from debatebot.core.replies import might_be_command, parse_reply

SIZE = 65_000

# What a comment starts with, and what is then repeated to fill it.
SHAPES = {
    "prose": ("agree all\n\n", "The *cache* plan reads well and the [notes](https://example.com) help.\n\n"),
    "a decision a line": ("", "override C1: internal only\n"),
    "decisions on one line": ("", "agree C1, "),
    "one long reason": ("override C1: ", "slow, rare and internal "),
    "a wrapped reason": ("override C1: ", "slow and rare\n"),
    "row IDs": ("agree ", "C1, "),
    "exceptions": ("agree all except ", "C1: rare, "),
    "a table": ("| ID | Decision |\n|-|-|\n", "| C1 | agreed |\n"),
    "courtesies": ("agree all ", "thanks "),
    "small talk": ("agree all\n\n", "Good review, thanks. Will start on Monday.\n"),
    "small talk on one line": ("agree all\n\n", "Good review, thanks. "),
    "a signature": ("agree all\n\n", "Staff Engineer\n"),
    "a holding reply": ("override C1: ", "good point, "),
    "a remark on reopening": ("reopen C1 ", "same as C2 "),
    "issues in a reason": ("defer C1: ", "phase-2 a/b.c "),
    "spaces": ("agree all", " "),
    "punctuation": ("override C1: ", "-.,("),
    "open brackets": ("", "["),
    "open brackets, in paragraphs": ("", "[" * 999 + "\n\n"),
    "open links": ("", "[a](" * 400 + "\n\n"),
    "open emphasis": ("", "*a _b " * 400 + "\n\n"),
    "open comments": ("", "a <!--" * 900 + "\n\n"),
    "nested quotes": ("", ">"),
    "lazy quotes": ("", "> # a\nb\n"),
    "nested lists": ("", "- " * 8 + "a\n"),
    "mail headers": ("", "On 5 Jan 2026 "),
}


def seconds(start: str, unit: str, size: int) -> float:
    text = start + unit * (size // len(unit)) + "."
    return min(
        timeit.repeat(lambda: (might_be_command(text), parse_reply(text)), timer=time.process_time, number=1, repeat=3)
    )


def main() -> None:
    print(f"{'comment':<30}{'1x ms':>8}{'10x ms':>9}{'ratio':>7}")
    for name, (start, unit) in SHAPES.items():
        once, tenfold = seconds(start, unit, SIZE), seconds(start, unit, 10 * SIZE)
        print(f"{name:<30}{once * 1000:>8.0f}{tenfold * 1000:>9.0f}{tenfold / once:>7.1f}", flush=True)


if __name__ == "__main__":
    main()
