"""A team's choices about debates and the gate."""

from typing import Literal

from pydantic import ConfigDict

from debatebot.core.base import Frozen
from debatebot.core.record import Style


class TomlTable(Frozen):
    """A table in a TOML file. A key that we don't know is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid")


class Policy(TomlTable):
    protocol: str = "panel"
    style: Style = Style.BALANCED
    mode: Literal["enforce", "advise"] = "enforce"
    on_change: Literal["keep", "reopen"] = "keep"
    consider_gates: bool = False
    authors_may_set_aside_critical: bool = True
    # Empty means everyone whom the tracker trusts. Entries are logins, e-mail addresses or user IDs.
    starters: tuple[str, ...] = ()
    deciders: tuple[str, ...] = ()
    skippers: tuple[str, ...] = ()
    scout: bool = True
