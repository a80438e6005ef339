"""The corner of GitHub's GraphQL API that REST has no match for: who edited a comment, and reactions on reviews."""

import functools

import graphql

from debatebot_workers.sandbox.github.access import Caller
from debatebot_workers.sandbox.github.entities import Comment, Json, User
from debatebot_workers.sandbox.github.hub import Hub
from debatebot_workers.sandbox.github.views import stamp

_SCHEMA = """
scalar DateTime
interface Node { id: ID! }
interface Actor { login: String! }
interface Comment { id: ID!  lastEditedAt: DateTime  editor: Actor }
type User implements Actor { login: String!  databaseId: Int }
type Bot implements Actor { login: String!  databaseId: Int }
type IssueComment implements Node & Comment { id: ID!  lastEditedAt: DateTime  editor: Actor }
type PullRequestReview implements Node & Comment { id: ID!  lastEditedAt: DateTime  editor: Actor }
type PullRequestReviewComment implements Node & Comment { id: ID!  lastEditedAt: DateTime  editor: Actor }
enum ReactionContent { THUMBS_UP EYES }
input AddReactionInput { subjectId: ID!  content: ReactionContent! }
type AddReactionPayload { clientMutationId: String }
type Query { viewer: User!  nodes(ids: [ID!]!): [Node]! }
type Mutation { addReaction(input: AddReactionInput!): AddReactionPayload }
"""


@functools.cache
def _schema() -> graphql.GraphQLSchema:
    return graphql.build_schema(_SCHEMA)


def answer(hub: Hub, caller: Caller, user: User, request: Json) -> object:
    comments = {each.node_id: each for issue in hub.issues if caller.sees(issue.repo) for each in issue.comments}

    def nodes(_: object, ids: list[str]) -> list[Json | None]:
        return [_comment(comments[id_]) if id_ in comments else None for id_ in ids]

    def add_reaction(_: object, **arguments: Json) -> Json:
        comment = comments[arguments["input"]["subjectId"]]
        caller.require(comment.issue.repo, "pull_requests", "write")
        hub.react(comment, {"THUMBS_UP": "+1", "EYES": "eyes"}[arguments["input"]["content"]], user)
        return {}

    root = {"viewer": {"login": user.name, "databaseId": user.id}, "nodes": nodes, "addReaction": add_reaction}
    return graphql.graphql_sync(_schema(), request["query"], root, variable_values=request.get("variables")).formatted


def _comment(comment: Comment) -> Json:
    node: Json = {"__typename": comment.kind.title().replace("_", ""), "id": comment.node_id}
    if comment.edited_at and (editor := comment.editor):
        actor = {"__typename": "Bot" if editor.bot else "User", "login": editor.name.removesuffix("[bot]")}
        node |= {"lastEditedAt": stamp(comment.edited_at), "editor": actor | {"databaseId": editor.id}}
    return node
