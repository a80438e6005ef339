"""A stand-in for GitHub: real git repositories, the REST API over them, and its webhooks."""

from debatebot_workers.sandbox.github.entities import Comment, Gate, Issue, Pull, Repo, User
from debatebot_workers.sandbox.github.stand_in import GitHubStandIn

__all__ = ["Comment", "Gate", "GitHubStandIn", "Issue", "Pull", "Repo", "User"]
