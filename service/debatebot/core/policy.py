"""A team's choices about debates and the gate."""

import functools
import re
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue, NonNegativeInt, StringConstraints

from debatebot.core.base import Frozen
from debatebot.core.record import Style
from debatebot.core.toml import BadConfig, parse_toml

POLICY_FILE = ".debatebot.toml"


class TomlTable(Frozen):
    """A table in a TOML file. A key that we don't know is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid")


class AutomaticRule(TomlTable):
    """How to review the files that it matches, in a pull request of this size, though nobody asked."""

    protocol: Literal["none", "solo", "panel"]
    paths: tuple[str, ...] = ()  # empty is all
    min_lines: NonNegativeInt = 0  # added and removed, in the whole pull request
    max_lines: NonNegativeInt | None = None


class Guidance(TomlTable):
    """What reviewers of a change are to hold the files that it matches to."""

    instructions: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
    paths: tuple[str, ...] = ()  # empty is all


class Policy(TomlTable):
    protocol: str = "panel"
    style: Style = Style.BALANCED
    mode: Literal["enforce", "advise"] = "enforce"
    on_change: Literal["keep", "review", "reopen"] = "keep"
    consider_gates: bool = False
    authors_may_set_aside_critical: bool = True
    # Empty means everyone whom the tracker trusts. Entries are logins, e-mail addresses or user IDs.
    starters: tuple[str, ...] = ()
    deciders: tuple[str, ...] = ()
    skippers: tuple[str, ...] = ()
    scout: bool = True
    require_paths: tuple[str, ...] = ()  # a pull request that changes one of these must be debated
    automatic: tuple[AutomaticRule, ...] = ()
    guidance: tuple[Guidance, ...] = ()
    ignore_paths: tuple[str, ...] = ()  # the scan never ranks these; a change to one is still reviewed
    sub_issues: bool = False  # file one for each agreed Critical or Important row
    hold_sub_issues: bool = False  # sub-issues and their pull requests wait on the parent's gate
    promises: Literal["advise", "enforce", "off"] = "advise"
    voices: dict[str, str] = Field(default_factory=dict)  # the path of a Markdown file, by voice
    options: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)  # each protocol's own, by its name

    def requires_debate_of(self, path: str) -> bool:
        return matches(path, self.require_paths)


class _PolicyFile(TomlTable):
    policy: Policy


def repository_policy(text: str, name: str, operator: Policy) -> Policy:
    """A repository's `.debatebot.toml`, over the operator's defaults. Raises BadConfig."""
    has_table = re.search(r"^\s*\[*\s*policy\b", text, re.MULTILINE)
    own = parse_toml(text, _PolicyFile, name).policy if has_table else parse_toml(text, Policy, name)
    return layered(own, operator, name)


def layered(own: Policy, operator: Policy, name: str) -> Policy:
    """The keys that `own` sets, and the operator's for the rest. Raises BadConfig."""
    limits = {"starters": operator.starters, "deciders": operator.deciders}
    for key, allowed in (limits | {"skippers": operator.skippers or operator.deciders}).items():
        named = getattr(own, key)
        if key in own.model_fields_set and allowed and not (named and handles(named) <= handles(allowed)):
            raise BadConfig(f"{name}: {key} can only narrow the operator's list, so name some of those who are on it.")
    return operator.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})


def handles(names: Iterable[str]) -> set[str]:
    return {name.casefold().removeprefix("@") for name in names}


def matches(path: str, patterns: Iterable[str]) -> bool:
    return any(_matcher(pattern).fullmatch(path) for pattern in patterns)


@functools.cache
def _matcher(pattern: str) -> re.Pattern[str]:
    """As in CODEOWNERS: a folder covers all below it, and a pattern with no slash inside matches at any depth."""
    anywhere = "" if "/" in pattern.rstrip("/") else "(?:.*/)?"
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", pattern.removeprefix("./").strip("/"))
    return re.compile(anywhere + "".join(wildcards.get(it) or re.escape(it) for it in parts) + "(?:/.*)?", re.DOTALL)
