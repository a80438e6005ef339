"""Requests to each tracker for one debate and one reply, with their echoes, and what its limits then allow."""

from collections.abc import Callable, Iterator

from benchmarks.figures import Figure
from benchmarks.world import World, world

_HOURLY_REQUESTS = {"linear": 2500, "github": 5000}  # an API key's, and the least that an installation gets
_HOURLY_WRITES = 500  # GitHub's limit on requests that create content; every write is counted as one
_READS = ("get", "list", "graphql", "search", "compare", "access-token")


def tracker_calls() -> Iterator[Figure]:
    for tracker in _HOURLY_REQUESTS:
        yield from _calls_to(tracker)


def _calls_to(tracker: str) -> Iterator[Figure]:
    with world([1], call_seconds=1, tracker=tracker) as it:  # slow enough for each step to be posted
        it.debate(first := it.new_issues(1, quick=True))  # this one also creates the labels
        it.flip_gate(*first)
        (issue,) = it.new_issues(1)
        counted = {"debate": _count(it, lambda: it.debate([issue])), "reply": _count(it, lambda: it.flip_gate(issue))}
    for act, calls in counted.items():
        hourly, working = _HOURLY_REQUESTS[tracker] / len(calls), ""
        if tracker == "github":
            writes = sum(not any(word in call for word in _READS) for call in calls)
            hourly, working = min(hourly, _HOURLY_WRITES / writes), f"{writes} are writes; "
        what = f"{'GitHub' if tracker == 'github' else 'Linear'} requests per {act}"
        yield Figure(what, "counted", str(len(calls)), None, f"{working}room for {24 * hourly:,.0f} a day")


def _count(it: World, act: Callable[[], object]) -> list[str]:
    it.settle()
    before = len(it.tracker.calls)
    act()
    it.settle()
    return list(it.tracker.calls[before:])
