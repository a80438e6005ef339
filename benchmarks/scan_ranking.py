"""How often the file that a fix changed is among the first that the scan finds.

    python benchmarks/scan_ranking.py CASES.jsonl TREES

Each case has `issue`, `changed` and `release` (name==version). TREES holds each release unpacked, as Name-version.
"""

import argparse
import json
import tempfile
from itertools import groupby
from pathlib import Path

from debatebot.config import Limits
from debatebot.core.subject import Subject, SubjectRef
from debatebot_workers.scan import clean, open_codebase, parse_repository


def as_subject(issue: str) -> Subject:
    title, _, description = clean(issue).text.partition("\n")
    ref = SubjectRef(tracker="file", id="case")
    return Subject(ref=ref, kind="file", name="case", title=title, description=description)


def places(cases: list[dict[str, str]], trees: Path, cache: Path) -> list[int | None]:
    folders = {folder.name.lower(): folder for folder in trees.iterdir()}
    limits, found = Limits(), []
    for release, group in groupby(sorted(cases, key=lambda case: case["release"]), key=lambda case: case["release"]):
        repository = parse_repository(str(folders[release.replace("==", "-").lower()]))
        with open_codebase([repository], cache, limits.clone_cache_mb) as codebase:
            for case in group:
                files = codebase.gather(as_subject(case["issue"]), limits.evidence_tokens).files
                found.append(files.index(case["changed"]) + 1 if case["changed"] in files else None)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("trees", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the indexes here, for the next run")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.cases.read_text(encoding="utf-8").split("\n") if line]
    with tempfile.TemporaryDirectory() as scratch:
        found = places(cases, arguments.trees, arguments.cache or Path(scratch))
    for first in (1, 3, 5, 10):
        hits = sum(place is not None and place <= first for place in found)
        print(f"among the first {first:2}: {hits} of {len(found)} ({hits / len(found):.1%})")


if __name__ == "__main__":
    main()
