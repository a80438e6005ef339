import json
from decimal import Decimal
from pathlib import Path

import pytest

from debatebot.core.record import Finding, Score, Severity
from debatebot_workers.protocols.panel.score import DIMENSIONS, Interval, confidence, overall, score
from debatebot_workers.protocols.panel.tally import Category, Motion, Revision, Tally, Vote, classify

PUBLISHED = json.loads((Path(__file__).parents[2] / "cases/votes.json").read_text())


def tally(severity, *votes, revision=None):
    """One author's finding on a panel of four. A vote is "CATEGORY" or "PRIORITY severity"."""
    motion = Motion("F1", {"author": Finding(severity=severity, title="A finding")})
    cast = {}
    for seat, vote in enumerate(votes):
        category, _, rating = vote.partition(" ")
        cast[f"voice {seat}"] = Vote(Category(category), severity=Severity(rating) if rating else None)
    return Tally(motion, 4, cast, {"author": revision} if revision else {})


def card(*marks):
    return dict(zip(DIMENSIONS, marks, strict=True))


@pytest.mark.parametrize("case", PUBLISHED["findings"], ids=lambda case: case["finding"])
def test_each_finding_of_a_published_debate_gets_its_class(case):
    counted = tally(case["severity"], *case["votes"].values())
    assert (counted.consensus, counted.escalated) == (case["consensus"], case["escalated"])
    assert counted.severity == case["severity"]


def test_the_published_debate_gets_its_half_width():
    tallies = [tally(case["severity"], *case["votes"].values()) for case in PUBLISHED["findings"]]
    assert Interval.of(tallies).half_width == Decimal(str(PUBLISHED["half_width"]))


@pytest.mark.parametrize(
    ("size", "opposed", "classes"),
    [
        (4, True, "withdrawn minority split majority unanimous"),
        (4, False, "withdrawn minority minority majority unanimous"),
        (5, True, "withdrawn minority minority majority majority unanimous"),
        (6, True, "withdrawn minority minority split majority majority unanimous"),
    ],
)
def test_the_class_follows_the_share_of_the_panel_that_supports(size, opposed, classes):
    assert [classify(supporters, opposed, size) for supporters in range(size + 1)] == classes.split()


@pytest.mark.parametrize(
    ("counted", "severity"),
    [
        (tally("critical", "PRIORITY consider", "ABSTAIN", "ABSTAIN"), "critical"),
        (tally("critical", "PRIORITY consider", "PRIORITY important", "ABSTAIN"), "important"),
        (tally("critical", "AGREE", "PRIORITY consider", "PRIORITY consider"), "critical"),
        (tally("consider", "PRIORITY critical", "PRIORITY important", "AGREE"), "important"),
        (tally("critical", "CONTRADICT", "CONTRADICT", "CONTRADICT"), "critical"),
        (tally("critical", "ABSTAIN", revision=Revision(Severity.CONSIDER, "why")), "consider"),
        (tally("critical", "AGREE", "AGREE", revision=Revision(Severity.CONSIDER, "why")), "critical"),
    ],
)
def test_severity_is_the_median_of_the_supporters_latest_ratings_and_a_tie_goes_up(counted, severity):
    assert counted.severity == severity


@pytest.mark.parametrize(
    ("counted", "escalated"),
    [
        (tally("consider", "ESCALATE", "ESCALATE", "ABSTAIN"), True),
        (tally("critical", "ESCALATE", "AGREE", "AGREE"), False),
        (tally("important", "AGREE", "CONTRADICT", "SCOPE"), True),
        (tally("consider", "AGREE", "CONTRADICT", "CONTRADICT"), False),
        (tally("critical", "ESCALATE", "ESCALATE", revision=Revision(None, "why")), False),
    ],
)
def test_two_requests_or_a_serious_split_escalate_a_row(counted, escalated):
    assert counted.escalated is escalated


def test_a_finding_outlives_its_withdrawal_while_another_voice_supports_it():
    assert tally("critical", "AGREE", "ABSTAIN", "ABSTAIN", revision=Revision(None, "why")).consensus == "minority"
    assert tally("critical", "SCOPE", "ABSTAIN", "ABSTAIN", revision=Revision(None, "why")).consensus == "withdrawn"


@pytest.mark.parametrize(
    ("splits", "escalated", "unanimous", "half_width"),
    [(0, 0, 0, "0.3"), (0, 0, 2, "0.3"), (0, 0, 3, "0.2"), (0, 0, 9, "0.1"), (2, 0, 0, "0.5"), (1, 2, 4, "0.6")],
)
def test_disputes_widen_the_interval_and_agreement_narrows_it(splits, escalated, unanimous, half_width):
    assert Interval(splits, escalated, unanimous).half_width == Decimal(half_width)


def test_the_overall_score_is_the_mean_of_medians_with_halves_up():
    assert overall([card(3, 3, 3, 3, 3, 4), card(3, 3, 3, 3, 4, 4)]) == Decimal("3.3")  # 3.25
    assert overall([card(*[1] * 6), card(*[4] * 6), card(*[5] * 6)]) == 4


def test_the_interval_stays_on_the_scale():
    assert score([card(*[5] * 6)], Interval(0, 0, 0)) == Score(overall=5, low=4.7, high=5)
    assert score([card(*[1] * 6)], Interval(0, 0, 0)) == Score(overall=1, low=1, high=1.3)


def test_confidence_falls_as_the_scores_spread():
    assert [confidence([2, high]) for high in (2, 3, 4, 5)] == ["High", "High", "Medium", "Low"]
