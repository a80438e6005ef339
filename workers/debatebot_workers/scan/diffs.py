"""Showing a change within a budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from debatebot.core.evidence import Exhibit
from debatebot_workers.engine.exhibits import count_tokens
from debatebot_workers.scan.changes import Change
from debatebot_workers.scan.excerpts import clip, leading, some
from debatebot_workers.scan.kinds import WRITTEN_BY_HAND, kind_of
from debatebot_workers.scan.source import Source

_CONTEXT_LINES = 3
_SMALLEST_SHARE = 400  # tokens; less of a file than this tells a reviewer nothing
_FENCES = 80  # tokens that the engine adds around two exhibits
_CUT = "[The rest of this file's diff is left out.]"


@dataclass(frozen=True)
class Diff:
    exhibits: tuple[Exhibit, ...] = ()
    notes: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # of the files that are still there, in the order shown


def show_diff(sources: Sequence[Source], tokens: int) -> Diff:
    changes = {source.prefix + change.path: (source, change) for source in sources for change in source.changes}
    if not changes:
        return Diff(notes=("The change is empty: it doesn't differ from its base.",) * any(s.base for s in sources))
    order = sorted(changes, key=lambda path: (_priority(changes[path][1]), path))
    for source in sources:
        source.load(change.path for change in source.changes if change.hunks)
    patches = {path: list(_patch(*changes[path])) for path in order if not changes[path][1].obstacle}
    by_hand = {path for path in patches if _priority(changes[path][1]) < len(WRITTEN_BY_HAND)}
    listing_room = min(tokens // 5, sum(count_tokens(path) + 20 for path in order))
    kept = _share_out(patches, by_hand, tokens - listing_room - _FENCES)
    cut = [path for path in kept if kept[path] != patches[path]]
    missing = {path: _why_missing(changes[path][1]) for path in order if path not in kept}
    listing = [_summary(path, changes[path][1], missing.get(path)) for path in (*missing, *kept)]
    listed = leading(listing, listing_room - 10)
    more = [f"and {len(listing) - len(listed)} more"] if listed != listing else []
    exhibits = [Exhibit(title=f"The files changed ({len(order)})", text="\n".join(listed + more), essential=True)]
    if kept:
        text = "\n".join(line for patch in kept.values() for line in patch)
        exhibits.append(Exhibit(title="The diff, with the new line numbers", text=text, essential=True))
    paths = tuple(path for path in patches if changes[path][1].status != "deleted")
    return Diff(tuple(exhibits), tuple(_notes(missing, cut)), paths)


def _priority(change: Change) -> int:
    kind = kind_of(change.path)
    return WRITTEN_BY_HAND.index(kind) if kind in WRITTEN_BY_HAND and not change.obstacle else len(WRITTEN_BY_HAND)


def _why_missing(change: Change) -> str:
    kind = kind_of(change.path)
    return change.obstacle or ("no room" if kind in WRITTEN_BY_HAND else kind.value)


def _share_out(patches: dict[str, list[str]], by_hand: set[str], room: int) -> dict[str, list[str]]:
    """What people wrote shares the room, so that one long file can't crowd out the rest. Others get what is left."""
    costs = {path: sum(count_tokens(line + "\n") for line in patch) for path, patch in patches.items()}
    share = max(_fair_share([costs[path] for path in by_hand], room), _SMALLEST_SHARE)
    kept = {}
    for path, patch in patches.items():
        allowed = min(share, room) if path in by_hand else room
        if costs[path] <= allowed:
            kept[path] = patch
        elif path in by_hand and allowed >= _SMALLEST_SHARE // 2:
            kept[path] = [*leading(patch, allowed - count_tokens(_CUT) - 1), _CUT]
        room -= min(costs[path], allowed) if path in kept else 0
    return kept


def _fair_share(costs: list[int], room: int) -> int:
    for done, cost in enumerate(sorted(costs)):
        if cost > (share := room // (len(costs) - done)):
            return share
        room -= cost
    return max(costs, default=0)


def _patch(source: Source, change: Change) -> Iterator[str]:
    origin = f" from {change.old_path}" if change.status == "renamed" else ""
    yield f"=== {source.prefix}{change.path} ({change.status}{origin})"
    lines = source.lines(change.path) if change.hunks else []

    def numbered(start: int, stop: int, sign: str) -> Iterator[str]:
        return (f"{n} |{sign}{clip(lines[n - 1])}" for n in range(start, min(stop, len(lines) + 1)))

    shown = 1
    for hunk, following in zip(change.hunks, (*change.hunks[1:], None), strict=False):
        if (start := max(shown, hunk.added.start - _CONTEXT_LINES)) > shown:
            yield "..."
        yield from numbered(start, hunk.added.start, " ")
        yield from (f"  |-{clip(line)}" for line in change.old_lines[hunk.removed.start - 1 : hunk.removed.stop - 1])
        yield from numbered(hunk.added.start, hunk.added.stop, "+")
        shown = min(hunk.added.stop + _CONTEXT_LINES, following.added.start if following else len(lines) + 1)
        yield from numbered(hunk.added.stop, shown, " ")


def _summary(path: str, change: Change, why_missing: str | None) -> str:
    added, removed = sum(len(h.added) for h in change.hunks), sum(len(h.removed) for h in change.hunks)
    counts = f" +{added} -{removed}" if change.hunks else ""
    return f"{path}: {change.status}{counts}" + (f" (not shown: {why_missing})" if why_missing else "")


def _notes(missing: dict[str, str], cut: Sequence[str]) -> Iterator[str]:
    for reason in dict.fromkeys(missing.values()):
        yield f"Left out of the diff ({reason}): {some([path for path in missing if missing[path] == reason])}."
    if cut:
        yield f"Only the start of the diff was shown for {some(cut)}."
