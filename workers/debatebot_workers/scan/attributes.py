"""What a repository's .gitattributes files say of its paths."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from tempfile import TemporaryDirectory

from debatebot_workers.scan.trees import CommitTree, Tree

_CONFIG = (("core.attributesFile", os.devnull), ("core.splitIndex", "false"), ("core.sparseCheckout", "false"))
_ANSWER = re.compile("([^\0]*)\0linguist-generated\0([^\0]*)\0")


def marked_generated(tree: Tree, paths: Iterable[str]) -> dict[str, bool]:
    """`linguist-generated` for the paths that have it, by this tree's rules. They needn't exist there."""
    if isinstance(tree, CommitTree) and tree.is_mirror and not any(it.endswith(".gitattributes") for it in tree.files):
        return {}  # a checkout can also have rules above its folder, or in .git/info
    git, commit = tree.git, tree.revision if isinstance(tree, CommitTree) else None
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
