"""A backtest's result: each commit beside its review, the totals, and the page that shows them."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from debatebot.core.base import Frozen
from debatebot.core.markdown import printable
from debatebot.core.record import Spend
from debatebot_workers.evaluation.history import Chosen, Selection
from debatebot_workers.evaluation.results import Reviewed
from debatebot_workers.evaluation.runner import Paid
from debatebot_workers.evaluation.scores import Share, share

Outcome = Literal["caught", "noted", "missed", "held", "passed", "failed", "stopped"]


class Replay(Chosen):
    outcome: Outcome  # noted: a row names the fault, but wouldn't have held the work
    review: Reviewed


class Backtest(Frozen):
    format: int = 1
    repository: str
    commit: str
    protocol: str
    blamed_in_all: int
    caught: Share | None  # of the blamed commits that were reviewed
    held: Share | None  # of the unblamed ones
    unexplained: int  # misses whose fixes don't show what was wrong
    models: tuple[str, ...]
    review_dollars: float | None  # whichever run paid them
    grading_dollars: float | None
    paid: Paid
    blamed: tuple[Replay, ...]
    unblamed: tuple[Replay, ...]
    notes: tuple[str, ...]


def summarise(selection: Selection, protocol: str, results: Sequence[Reviewed], paid: Paid) -> Backtest:
    """`results` are in the order of the selection: the blamed, then the unblamed."""
    replays = [
        Replay(**dict(chosen), outcome=_outcome(review), review=review)
        for chosen, review in zip((*selection.blamed, *selection.unblamed), results, strict=True)
    ]
    blamed, unblamed = tuple(it for it in replays if it.fixes), tuple(it for it in replays if not it.fixes)
    tables = [it.final for it in results if it.final]
    return Backtest(
        **selection.model_dump(include={"repository", "commit", "blamed_in_all", "notes"}),
        protocol=protocol,
        caught=share(it.outcome == "caught" for it in blamed if it.review.final),
        held=share(it.outcome == "held" for it in unblamed if it.review.final),
        unexplained=sum(bool(it.flaws) and not any(flaw.explained for flaw in it.flaws) for it in tables),
        models=tuple(sorted({model for table in tables for model in table.spend.models})),
        review_dollars=total_dollars([table.spend for table in tables]),
        grading_dollars=total_dollars([it.grading for it in results if it.final]),
        paid=paid,
        blamed=blamed,
        unblamed=unblamed,
    )


def total_dollars(spends: Sequence[Spend]) -> float | None:
    prices = [it.dollars for it in spends if it.dollars is not None]
    return round(sum(prices), 6) if len(prices) == len(spends) else None


def dollars(amount: float | None) -> str:
    return "an unknown sum" if amount is None else f"${amount:,.2f}"


def page(backtest: Backtest) -> str:
    """One file that loads nothing. Every value is escaped."""
    return printable(_template().render(dict(backtest)))


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["dollars"] = dollars
    return templates.get_template("backtest.html")


def _outcome(review: Reviewed) -> Outcome:
    if not (table := review.final):
        return "stopped" if review.status == "stopped" else "failed"
    if review.sound:
        return "held" if table.gating else "passed"
    if any(flaw.caught for flaw in table.flaws):
        return "caught"
    return "noted" if any(flaw.rows for flaw in table.flaws) else "missed"
