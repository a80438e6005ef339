"""Briefs for protocol tests, with no scan behind them."""

from debatebot.core.evidence import Exhibit, Pin
from debatebot.core.subject import Subject, SubjectRef
from debatebot_workers.protocols.brief import Brief

SUBJECT = Subject(
    ref=SubjectRef(tracker="linear", id="issue-1"),
    kind="issue",
    name="ENG-1",
    title="Export orders as CSV",
    description="Any logged-in user can download every order.",
)


class FilesInMemory:
    """A codebase made of `{path: text}`. With no files, the debate has no repository."""

    def __init__(self, files=()):
        self.files = dict(files)
        self.pins = (Pin(repository="acme/shop", commit="c0ffee" + "0" * 34),) if files else ()

    def search(self, query, limit=3):
        return [self.read(path) for path, text in self.files.items() if query in text][:limit]

    def read(self, path, line=None):
        return Exhibit(title=path, text=self.files[path]) if path in self.files else None

    def paths(self):
        return list(self.files)

    def check(self, evidence):
        for number, line in enumerate(self.files.get(evidence.path, "").splitlines(), 1):
            if evidence.quote in line:
                return evidence.model_copy(update={"verified": True, "line": number})
        return evidence


def brief(**overrides):
    """Takes any field of Brief. The exhibits and the check follow `subject` and `codebase`, unless given."""
    subject = overrides.get("subject", SUBJECT)
    codebase = overrides.get("codebase", FilesInMemory())
    text = f"{subject.title}\n\n{subject.description}"

    def check(evidence):
        if evidence.path:
            return codebase.check(evidence)
        return evidence.model_copy(update={"verified": evidence.quote in text})

    defaults = {
        "subject": subject,
        "subject_exhibits": (Exhibit(title=subject.name, text=text, essential=True),),
        "code_exhibits": tuple(codebase.read(path) for path in codebase.paths()),
        "codebase": codebase,
        "check": check,
    }
    return Brief(**defaults | overrides)
