"""Other people's material (API schemas, example payloads, real issues), which lives outside this repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("DEBATEBOT_REFERENCE_DIR") or Path(__file__).resolve().parents[3] / "shared")


def find_reference(relative):
    path = ROOT / relative
    return path if path.exists() else None


def reference(relative):
    """The path of a reference file. Skips the test where it is absent."""
    return find_reference(relative) or pytest.skip(f"needs {relative} under DEBATEBOT_REFERENCE_DIR")
