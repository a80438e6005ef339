"""A tracker can't veto a move, so an issue that is started too early is moved back."""

from datetime import datetime, timedelta

from debatebot.core.comments import answers
from debatebot.core.history import Changed, Checked, History
from debatebot.trackers.base import TrackerError, TrackerUnavailable, WorkflowState
from debatebot_workers.jobs.visit import Visit


def hold_workflow(visit: Visit) -> None:
    desk, event, state = visit.case.desk, visit.event, visit.snapshot.state
    if state is None:
        return
    if not visit.gate.is_shut:
        desk.state_id, desk.moves_read_until = state.id, None
        return
    seen_to_move = desk.moves_read_until is not None and desk.state_id != state.id
    # If the gate shut since the last look, only the move's own webhook can tell which came first.
    since = desk.moves_read_until or _just_before_it_shut(visit.history)
    heard_to_move = event.left_state is not None and event.at is not None and event.at > since
    if seen_to_move or heard_to_move:
        if visit.policy.mode == "enforce":
            state = _answer_move(visit, state, desk.state_id if seen_to_move else event.left_state, since.isoformat())
        since = max(visit.snapshot.updated_at, event.at or since)
    desk.state_id, desk.moves_read_until = state.id, since


def _just_before_it_shut(history: History) -> datetime:
    """A label whose own webhook is late is dated by the issue's latest change, which may be the move that followed."""
    return next(it.at for it in reversed(history) if not isinstance(it, Changed | Checked)) - timedelta(microseconds=1)


def _answer_move(visit: Visit, state: WorkflowState, origin: str | None, key: str) -> WorkflowState:
    if state.phase == "done":
        visit.say(f"done:{key}", answers.finished_early(state.name, visit.gate, visit.history))
    if state.phase != "started":
        return state
    visit.say(f"moved:{key}", answers.moved_back(state.name, visit.gate, visit.history))
    visit.save()  # so that the reason is still given if the move succeeds and we don't hear of it
    try:
        return visit.tracker.move_back(visit.snapshot, origin)
    except TrackerUnavailable:
        raise
    except TrackerError as refusal:
        visit.say(f"moved:{key}", answers.not_moved_back(state.name, str(refusal), visit.gate, visit.history))
        return state
