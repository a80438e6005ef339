"""The corner of GitHub's GraphQL API that we use: a pull request's overview, edits, reactions and review threads."""

import functools
from collections.abc import Callable, Sequence
from typing import TypeVar

import graphql

from debatebot_workers.sandbox.github.access import APP_ID, Caller
from debatebot_workers.sandbox.github.entities import CheckRun, Comment, Json, Pull, Repo, User
from debatebot_workers.sandbox.github.hub import Hub
from debatebot_workers.sandbox.github.views import Views, stamp
from debatebot_workers.sandbox.queries import checked_query

_Item = TypeVar("_Item")

_THREAD = "thread:"
_SCHEMA = """
scalar DateTime
scalar BigInt
scalar URI
scalar GitObjectID
interface Node { id: ID! }
interface Actor { login: String! }
interface Comment { COMMENT }
type User implements Actor { login: String!  databaseId: Int }
type Bot implements Actor { login: String!  databaseId: Int }
type IssueComment implements Node & Comment { COMMENT  fullDatabaseId: BigInt  url: URI! }
enum PullRequestReviewState { PENDING COMMENTED }
type PullRequestReview implements Node & Comment {
  COMMENT  fullDatabaseId: BigInt  url: URI!  submittedAt: DateTime  state: PullRequestReviewState!
  comments(first: Int): PullRequestReviewCommentConnection!
}
type PullRequestReviewComment implements Node & Comment {
  COMMENT  fullDatabaseId: BigInt  url: URI!  viewerDidAuthor: Boolean!  replyTo: PullRequestReviewComment
}
type IssueCommentConnection { totalCount: Int!  nodes: [IssueComment] }
type PullRequestReviewConnection { totalCount: Int!  nodes: [PullRequestReview] }
type PageInfo { hasNextPage: Boolean!  endCursor: String }
type PullRequestReviewCommentConnection { totalCount: Int!  nodes: [PullRequestReviewComment] }
type PullRequestReviewThread { id: ID!  comments(first: Int): PullRequestReviewCommentConnection! }
type PullRequestReviewThreadConnection { nodes: [PullRequestReviewThread]  pageInfo: PageInfo! }
type PullRequest {
  number: Int!  headRefOid: GitObjectID!  updatedAt: DateTime!
  comments(first: Int): IssueCommentConnection!  reviews(first: Int): PullRequestReviewConnection
  reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection!
}
type PullRequestConnection { totalCount: Int!  nodes: [PullRequest] }
enum PullRequestState { OPEN }
enum IssueOrderField { UPDATED_AT }
enum OrderDirection { DESC }
input IssueOrder { field: IssueOrderField!  direction: OrderDirection! }
enum CheckRunType { ALL }
input CheckRunFilter { checkName: String  checkType: CheckRunType }
input CheckSuiteFilter { appId: Int }
enum CheckStatusState { QUEUED IN_PROGRESS COMPLETED }
enum CheckConclusionState { SUCCESS FAILURE }
type CheckRun { databaseId: Int  status: CheckStatusState!  conclusion: CheckConclusionState  externalId: String }
type CheckRunConnection { totalCount: Int!  nodes: [CheckRun] }
type CheckSuite { checkRuns(first: Int, filterBy: CheckRunFilter): CheckRunConnection }
type CheckSuiteConnection { totalCount: Int!  nodes: [CheckSuite] }
enum StatusState { ERROR FAILURE PENDING SUCCESS }
type StatusContext { context: String!  state: StatusState!  description: String  targetUrl: URI }
type Status { context(name: String!): StatusContext }
interface GitObject { oid: GitObjectID! }
type Blob implements GitObject { oid: GitObjectID!  text: String }
type TreeEntry { name: String!  mode: Int!  oid: GitObjectID! }
type Tree implements GitObject { oid: GitObjectID!  entries: [TreeEntry!] }
type Commit implements GitObject {
  oid: GitObjectID!  tree: Tree!  status: Status
  checkSuites(first: Int, filterBy: CheckSuiteFilter): CheckSuiteConnection
}
type Ref { target: GitObject }
type Repository {
  pullRequest(number: Int!): PullRequest
  pullRequests(states: [PullRequestState!], first: Int, orderBy: IssueOrder): PullRequestConnection!
  ref(qualifiedName: String!): Ref
  object(expression: String, oid: GitObjectID): GitObject
}
input ResolveReviewThreadInput { threadId: ID! }
input UnresolveReviewThreadInput { threadId: ID! }
type ResolveReviewThreadPayload { clientMutationId: String }
type UnresolveReviewThreadPayload { clientMutationId: String }
enum ReactionContent { THUMBS_UP EYES }
input AddReactionInput { subjectId: ID!  content: ReactionContent! }
type AddReactionPayload { clientMutationId: String }
type Query { viewer: User!  nodes(ids: [ID!]!): [Node]!  repository(owner: String!, name: String!): Repository }
type Mutation {
  addReaction(input: AddReactionInput!): AddReactionPayload
  resolveReviewThread(input: ResolveReviewThreadInput!): ResolveReviewThreadPayload
  unresolveReviewThread(input: UnresolveReviewThreadInput!): UnresolveReviewThreadPayload
}
""".replace(
    " COMMENT ", " id: ID!  body: String!  createdAt: DateTime!  lastEditedAt: DateTime  author: Actor  editor: Actor "
)


@functools.cache
def _schema() -> graphql.GraphQLSchema:
    return graphql.build_schema(_SCHEMA)


def answer(hub: Hub, caller: Caller, user: User, request: Json) -> object:
    comments = {each.node_id: each for issue in hub.issues if caller.sees(issue.repo) for each in issue.comments}

    def nodes(_: object, ids: list[str]) -> list[Json | None]:
        return [_comment(hub.views, comments[id_]) if id_ in comments else None for id_ in ids]

    def add_reaction(_: object, **arguments: Json) -> Json:
        comment = comments[arguments["input"]["subjectId"]]
        caller.require(comment.issue.repo, "pull_requests", "write")
        hub.react(comment, {"THUMBS_UP": "+1", "EYES": "eyes"}[arguments["input"]["content"]], user)
        return {}

    def repository(_: object, owner: str, name: str) -> Json:
        (repo,) = (it for it in hub.repositories if it.name.lower() == f"{owner}/{name}".lower() and caller.sees(it))
        return _repository(hub.views, repo, caller, user)

    def set_resolved(resolved: bool, _: object, **arguments: Json) -> Json:
        first = comments[arguments["input"]["threadId"].removeprefix(_THREAD)]
        caller.require(first.issue.repo, "contents", "write")
        first.resolved = resolved
        return {}

    root = {
        "viewer": {"login": user.name, "databaseId": user.id},
        "nodes": nodes,
        "repository": repository,
        "addReaction": add_reaction,
        "resolveReviewThread": functools.partial(set_resolved, True),
        "unresolveReviewThread": functools.partial(set_resolved, False),
    }
    try:
        document = checked_query(_schema(), request["query"])
    except graphql.GraphQLError as error:
        return {"errors": [error.formatted]}
    return graphql.execute_sync(_schema(), document, root, variable_values=request.get("variables")).formatted


def _page(items: Sequence[_Item], view: Callable[[_Item], Json]) -> Callable[..., Json]:
    return lambda _, first, **__: {"totalCount": len(items), "nodes": list(map(view, items[:first]))}


def _repository(views: Views, repo: Repo, caller: Caller, viewer: User) -> Json:
    pulls = {pull.number: pull for pull in repo.pulls}
    recent = sorted((it for it in repo.pulls if it.open), key=lambda it: it.updated_at, reverse=True)

    def ref(_: object, **arguments: str) -> Json | None:
        caller.require(repo, "contents", "read")
        tip = repo.git.refs.get(arguments["qualifiedName"])
        return {"target": _commit(repo, tip, caller)} if tip else None

    def git_object(_: object, expression: str = "", oid: str = "") -> Json | None:
        caller.require(repo, "contents", "read")
        if not (found := repo.git.find(expression or oid)):
            return None
        if found[1] == "commit":
            return _commit(repo, found[0], caller)
        text = None if b"\0" in found[2] else found[2].decode(errors="replace")
        return {"__typename": found[1].title(), "oid": found[0], "text": text}

    return {
        "pullRequest": lambda _, number: _pull(views, pulls[number], viewer),
        "pullRequests": _page(
            recent, lambda it: {"number": it.number, "headRefOid": it.head, "updatedAt": stamp(it.updated_at)}
        ),
        "ref": ref,
        "object": git_object,
    }


def _pull(views: Views, pull: Pull, viewer: User) -> Json:
    reviews = [it for it in pull.posts("pull_request_review") if it.author is viewer or not it.pending]
    view = functools.partial(_comment, views)
    return {
        "comments": _page(pull.posts("issue_comment"), view),
        "reviews": _page(reviews, view),
        "reviewThreads": functools.partial(_threads, pull, viewer),
    }


def _commit(repo: Repo, sha: str, caller: Caller) -> Json:
    def entries(_: object) -> list[Json]:
        rows = repo.git.entries(repo.git.root(sha))
        return [{"mode": 0o40000 if is_dir else 0o100644, "oid": oid, "name": name} for name, oid, is_dir in rows]

    def suites(_: object, **arguments: Json) -> Json:
        caller.require(repo, "checks", "read")
        runs = [it for it in repo.check_runs if it.sha == sha and arguments["filterBy"]["appId"] == APP_ID]
        return {"totalCount": int(bool(runs)), "nodes": [{"checkRuns": _page(runs, _check_run)}] if runs else []}

    def status(_: object) -> Json | None:
        caller.require(repo, "statuses", "read")
        latest = {
            it.context: vars(it) | {"state": it.state.upper(), "targetUrl": it.target_url}
            for it in repo.statuses
            if it.sha == sha
        }
        return {"context": lambda _, name: latest.get(name)} if latest else None

    return {"__typename": "Commit", "oid": sha, "tree": {"entries": entries}, "checkSuites": suites, "status": status}


def _check_run(run: CheckRun) -> Json:
    states = {name: run.fields[name].upper() for name in ("status", "conclusion") if name in run.fields}
    return {"databaseId": run.id, "status": "QUEUED", "externalId": run.fields.get("external_id")} | states


def _threads(pull: Pull, viewer: User, _: object, first: int, after: str | None = None) -> Json:
    roots = [it for it in pull.posts("pull_request_review_comment") if not it.parent]
    start = int(after or 0)
    nodes = [
        {"id": _THREAD + it.node_id, "comments": {"nodes": [{"body": it.body, "viewerDidAuthor": it.author is viewer}]}}
        for it in roots[start : start + first]
    ]
    return {"nodes": nodes, "pageInfo": {"hasNextPage": start + first < len(roots), "endCursor": str(start + first)}}


def _comment(views: Views, comment: Comment) -> Json:
    return {
        "__typename": comment.kind.title().replace("_", ""),
        "id": comment.node_id,
        "fullDatabaseId": str(comment.id),
        "body": comment.body,
        "url": views.comment(comment)["html_url"],
        "author": _actor(comment.author),
        "createdAt": stamp(comment.created_at),
        "lastEditedAt": comment.edited_at and stamp(comment.edited_at),
        "editor": comment.editor and _actor(comment.editor),
        "state": "PENDING" if comment.pending else "COMMENTED",
        "submittedAt": None if comment.pending else stamp(comment.created_at),
        "replyTo": comment.parent and {"fullDatabaseId": str(comment.parent.id)},
        "comments": _page(
            [it for it in comment.issue.comments if it.review is comment], functools.partial(_comment, views)
        ),
    }


def _actor(user: User) -> Json:
    kind = "Bot" if user.bot else "User"
    return {"__typename": kind, "login": user.name.removesuffix("[bot]"), "databaseId": user.id}
