"""The texts around an issue, as far as everyone who can see the issue may see them."""

import re
from collections.abc import Iterator

from debatebot.core.redaction import as_typed
from debatebot.core.subject import Subject
from debatebot.trackers.base import NOT_FOR_ALL, Related, Snapshot
from debatebot.trackers.linear import queries
from debatebot.trackers.linear.answers import Attachment, Document, OfIssue, Page, Relative, Scoped, Team
from debatebot.trackers.linear.api import LinearApi, Refused
from debatebot.trackers.linear.shapes import Shape

_MOST_LINKED = 10  # each costs a request


class _Project(Shape):
    name: str
    url: str
    description: str
    content: str | None
    teams: Page[Team]


class _Surroundings(Scoped):
    parent: Relative | None
    children: Page[Relative]
    project: _Project | None
    attachments: Page[Attachment]


class _InTeam(Shape):
    team: Team


class _InTeams(Shape):
    teams: Page[Team]


class _Initiative(Shape):
    visibility: str


class _Linked(Document):
    issue: _InTeam | None
    cycle: _InTeam | None
    project: _InTeams | None
    team: Team | None
    initiative: _Initiative | None

    def is_for(self, readers: Scoped) -> bool:
        """False if it is kept somewhere whose audience we can't tell."""
        teams = [*(it.team for it in (self.issue, self.cycle) if it), *filter(None, [self.team])]
        teams += self.project.teams.nodes if self.project else []
        return self.initiative.visibility == "public" if self.initiative else readers.may_see(*teams)


class _OfDocument(Shape):
    document: _Linked


_SURROUNDINGS = OfIssue[_Surroundings]  # made here, so that forked jobs share it


def related(api: LinearApi, snapshot: Snapshot) -> Iterator[Related]:
    issue = api.ask(_SURROUNDINGS, queries.SURROUNDINGS, id=snapshot.subject.ref.id).issue
    yield from _linked_documents(api, snapshot, issue)
    if issue.parent and not issue.parent.trashed:
        yield _issue("parent", issue.parent, issue)
    children = (it for it in issue.children.nodes if not it.trashed and not it.is_cancelled)
    for child in sorted(children, key=lambda it: (len(it.identifier), it.identifier)):
        yield _issue("sub-issue", child, issue)
    if issue.children.page_info.has_next_page:
        yield Related(kind="sub-issue", unread=f"only {len(issue.children.nodes)} of them are read")
    if (project := issue.project) and (text := f"{project.description}\n\n{project.content or ''}".strip()):
        if issue.may_see(*project.teams.nodes):
            yield Related(kind="project", name=f"“{project.name}”", url=project.url, text=as_typed(text))
        else:
            yield Related(kind="project", unread=NOT_FOR_ALL)


def _issue(kind: str, other: Relative, readers: Scoped) -> Related:
    return (
        Related.issue(kind, other.subject()) if readers.may_see(other.team) else Related(kind=kind, unread=NOT_FOR_ALL)
    )


def _linked_documents(api: LinearApi, snapshot: Snapshot, issue: _Surroundings) -> Iterator[Related]:
    subject = snapshot.subject
    own = _slugs(subject, *(it.url for it in snapshot.documents))
    linked = [
        it for it in _slugs(subject, subject.description, *(it.url for it in issue.attachments.nodes)) if it not in own
    ]
    for slug in linked[:_MOST_LINKED]:
        try:
            document = api.ask(_OfDocument, queries.DOCUMENT, id=slug).document
        except Refused:
            document = None
        if document is None or document.trashed:
            yield Related(kind="document", unread="it is deleted, or the bot can't see it")
        else:
            yield document.related() if document.is_for(issue) else Related(kind="document", unread=NOT_FOR_ALL)
    if linked[_MOST_LINKED:]:
        yield Related(kind="document", unread=f"only {_MOST_LINKED} linked ones are read")


def _slugs(subject: Subject, *texts: str) -> list[str]:
    """The slugs of the documents that the texts link to, in the subject's own workspace."""
    workspace = re.escape(subject.url.partition("/issue/")[0])
    links = re.findall(rf"{workspace}/document/([\w%-]+)", "\n".join(texts), re.IGNORECASE)
    return list(dict.fromkeys(link.rpartition("-")[2] for link in links))
