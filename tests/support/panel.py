"""Answers for the panel protocol."""

import re

from debatebot_workers.protocols.panel.score import DIMENSIONS


def panel_answer(schema_name, prompt, findings):
    """Security raises `findings`, a list of (severity, title), and everyone agrees, so rows keep that order.

    A voice may raise only five, so the next voices take the rest. Raises KeyError for another protocol's schema.
    """
    return {"PanelReview": _agreeable, "PanelMerge": _no_duplicates, "PanelSynthesis": _prose}[schema_name](
        prompt, findings
    )


def review(*findings, **fields):
    verdict = "REVISE" if any(finding["severity"] != "consider" for finding in findings) else "APPROVE"
    empty = {"votes": [], "revisions": [], "existing_code": "", "verdict_reason": ""}
    empty |= {"assumption": "", "assumption_finding": ""}
    return {"findings": list(findings), "scores": dict.fromkeys(DIMENSIONS, 3), "verdict": verdict} | empty | fields


def raised(severity, title, **fields):
    texts = {"problem": "It goes wrong.", "consequence": "Users notice.", "fix": "Mend it.", "section": "Proposal"}
    return {"severity": severity, "title": title, "evidence": []} | texts | fields


def listed(prompt):
    """The findings that a prompt lists, as {label: title}."""
    return dict(re.findall(r"^([A-Z]?[0-9]+) \[[a-z, ]+\] (.*)$", prompt, re.MULTILINE))


def _agreeable(prompt, findings):
    answer = review(*(raised(severity, title) for severity, title in _share(prompt, findings)))
    if "This is Round 2" in prompt:
        votes = [
            {"finding": f, "category": "AGREE", "severity": "important", "reason": "True."} for f in listed(prompt)
        ]
        return answer | {"findings": [], "votes": votes}
    return answer


def _share(prompt, findings):
    seat = ["Security", "Performance", "Architectural", "UX"].index(re.search(r"^You are the (\w+)", prompt, re.M)[1])
    return findings[5 * seat : 5 * seat + 5]


def _no_duplicates(prompt, findings):
    return {"groups": []}


def _prose(prompt, findings):
    rows = [{"row": row, "plain": f"Put simply, {row}.", "unsettled": "", "revisit": ""} for row in listed(prompt)]
    texts = {"summary": "The panel has reviewed this.", "plain_summary": "Please decide each row."}
    return texts | {"codebase_context": "", "rows": rows, "escalations": [], "alternative": "", "observations": []}
