"""What a repository's .gitattributes files say of its paths."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from tempfile import TemporaryDirectory

from debatebot_workers.scan.git import Git

_CONFIG = (("core.attributesFile", os.devnull), ("core.splitIndex", "false"), ("core.sparseCheckout", "false"))
_ANSWER = re.compile("([^\0]*)\0linguist-generated\0([^\0]*)\0")


def marked_generated(git: Git, commit: str | None, paths: Iterable[str]) -> dict[str, bool]:
    """`linguist-generated` for the paths that have it, at a commit or else in the folder. They needn't exist there."""
    with TemporaryDirectory() as scratch:
        git = replace(
            git, config=git.config + _CONFIG, variables={**git.variables, "GIT_INDEX_FILE": f"{scratch}/index"}
        )
        if commit:
            git.run("read-tree", commit)
        asked = "".join(f"{path}\0" for path in paths).encode()
        answer = git.run("check-attr", *["--cached"] * bool(commit), "-z", "--stdin", "linguist-generated", stdin=asked)
    values = (it.groups() for it in _ANSWER.finditer(answer.decode(errors="replace")))
    return {path: value in ("set", "true") for path, value in values if value != "unspecified"}
