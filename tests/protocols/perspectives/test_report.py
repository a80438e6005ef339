"""The proposal and the answers are model-written."""

from pathlib import Path

from tests.support.briefs import SUBJECT, report_of
from tests.support.perspectives import Script, point, statement

PROPOSAL = SUBJECT.model_copy(
    update={
        "title": "Rewrite billing in Rust",
        "description": "The nightly invoice run takes 50 minutes and has failed twice this year. It starts at 02:00, "
        "and invoices are due by 08:00. Two of our five engineers would spend a quarter on it. None has shipped Rust.",
    }
)
SAYS = {
    "dreamer": [
        point("A run of minutes could bill on demand.", "A customer upgrades at noon and has the invoice by lunch."),
        point("A failed run would stop mattering.", "Whoever is on call runs it again and goes back to sleep."),
        point("Two engineers would finally know billing.", "The next price change takes them an afternoon."),
    ],
    "realist": [
        point("It costs 40% of the team for a quarter.", "That is six engineer-months.", "Two of our five engineers"),
        point("Expect two quarters.", "My estimate, for a new language and a parallel run.", "None has shipped Rust"),
        point("Only two people could fix billing afterwards.", "One holiday leaves one."),
    ],
    "philosopher": [
        point("Slow and unreliable are two problems.", "The remedy treats the first; the worry is the second."),
        point("It assumes that the language is the cause.", "If the run waits on the database, Rust waits too."),
        point("Nobody has said what would count as success.", "Without that, the rewrite can't be seen to fail."),
    ],
    "devils_advocate": [
        point("A rewrite trades late invoices for wrong ones.", "Each forgotten rounding rule reaches a customer."),
        point("Billing is the worst place to learn a language.", "Beginners' mistakes here are paid in refunds."),
        point("A retry would do more, in a week.", "It also helps when the cause is outside our code."),
    ],
    "silencer": [
        point("The run has five hours to spare.", "Do nothing, and it ends at 02:50.", "invoices are due by 08:00"),
        point("Nobody says that an invoice was late.", "Two failures, and no harm named."),
    ],
}
SYNTHESIS = {
    "topic": "Whether two engineers should spend a quarter rewriting billing in Rust.",
    "strongest": [
        {"point": "DreamerVoice point 1", "summary": "Speed could change the product, not only the night's work."},
        {"point": "RealistVoice point 1", "summary": "The price is high before any overrun."},
        {"point": "PhilosopherVoice point 2", "summary": "Nothing shows that Python causes the delay or the failures."},
        {"point": "DevilsAdvocateVoice point 1", "summary": "The cure risks more than the complaint."},
        {"point": "SilencerVoice point 1", "summary": "The run is already fast enough for its deadline."},
    ],
    "disagreements": [
        statement(
            "Speed either opens a new product or is worth nothing. Demand for instant invoices would settle it.",
            "DreamerVoice point 1",
            "SilencerVoice point 1",
        )
    ],
    "false_consensus": [
        statement(
            "Both oppose the rewrite, one to mend the failures another way and one because they did no harm. "
            "They part over spending even a week.",
            "DevilsAdvocateVoice point 3",
            "SilencerVoice point 2",
        )
    ],
    "grounds": ["PhilosopherVoice point 2", "RealistVoice point 1"],
    "justification": "Six engineer-months (RealistVoice point 1) would go to a cause that nobody has established "
    "(PhilosopherVoice point 2). Billing on demand could justify that, but nobody is known to want it.",
    "actions": [
        statement("What caused the two failures, and where do the 50 minutes go?", "PhilosopherVoice point 2"),
        statement("Has any customer asked for invoices on demand?", "DreamerVoice point 1", "SilencerVoice point 1"),
    ],
}


def test_the_report_reads_as_it_should():
    outcome = Script("Reconsider", says=SAYS, **SYNTHESIS).run(subject=PROPOSAL)
    assert report_of(outcome, "perspectives", PROPOSAL) == (Path(__file__).parent / "golden/report.md").read_text()
