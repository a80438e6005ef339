"""What a team can choose, under `[policy.options.council]`."""

import re
from typing import Annotated

from pydantic import AfterValidator

from debatebot.core.policy import TomlTable


def _inside_repository(folder: str) -> str:
    parts = folder.removeprefix("./").rstrip("/").split("/")
    if not all(re.fullmatch(r"[\w. -]+", part) and part.strip(". ").lower() not in ("", "git") for part in parts):
        raise ValueError("It must be a folder inside the repository, such as docs/adr")
    return "/".join(parts)


Folder = Annotated[str, AfterValidator(_inside_repository)]


class Options(TomlTable):
    select_seats: bool = True
    code_reviewer: bool = False
    scouts: bool = True
    adr_folder: Folder | None = None  # None looks for the one that the repository already has
    deliberation_folder: Folder = "docs/deliberations"
