"""A stand-in GitHub for tests, held to the official OpenAPI description where that is at hand."""

from contextlib import closing

from debatebot.trackers.github.api import GitHubApi
from debatebot.trackers.github.signin import App, Token
from debatebot_workers.sandbox.github import GitHubStandIn
from tests.support import github_openapi
from tests.support.reference import find_reference

OFFICIAL_DESCRIPTION = "reference/github/openapi-trimmed.json"
SIGN_INS = ("app", "token")
FILES = {"README.md": "# Shop\n", "shop/orders.py": "".join(f"line_{number} = {number}\n" for number in range(1, 41))}
CHANGE = {"shop/orders.py": FILES["shop/orders.py"].replace("line_20 = 20", "line_20 = eval(text)")}


class CheckedGitHub(GitHubStandIn):
    def __init__(self, description):
        super().__init__()
        self.schema_faults = []
        self._description = description

    def respond(self, request):
        response = None
        try:
            response = super().respond(request)
            return response
        finally:
            self.schema_faults += self._description.faults(request, response)

    def __exit__(self, *details):
        super().__exit__(*details)
        assert not self.schema_faults, "\n".join(dict.fromkeys(self.schema_faults))


def new_github():
    """Not yet serving: use it in a `with` block, whose end fails the test if a request or reply broke the schema."""
    path = find_reference(OFFICIAL_DESCRIPTION)
    return CheckedGitHub(github_openapi.load(path)) if path else GitHubStandIn()


def sign_in(github, mode):
    """For a `with` block."""
    credentials = App(github.app_id, github.private_key) if mode == "app" else Token(github.token)
    return closing(GitHubApi(credentials, github.api_url))
