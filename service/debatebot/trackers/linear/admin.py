"""What setting up a workspace takes: its labels, its webhook, and what our sign-in may do."""

from pydantic import SecretStr

from debatebot.core.labels import REQUEST_LABEL, GateLabel
from debatebot.trackers.linear import queries
from debatebot.trackers.linear.answers import Identified, Label, Named, Page, Paged, Written
from debatebot.trackers.linear.api import LinearApi, NotFound, Refused
from debatebot.trackers.linear.labels import colour_of
from debatebot.trackers.linear.shapes import Shape

LABELS = (REQUEST_LABEL, *map(str, GateLabel))
RESOURCES = frozenset({"Issue", "Comment"})

_NO_ISSUE = "00000000-0000-4000-8000-000000000000"
_WEBHOOKS = """query($after: String) { page: webhooks(first: 100, after: $after) {
    nodes { id url secret enabled resourceTypes } pageInfo { hasNextPage endCursor }
} }"""
_CREATE_WEBHOOK = """mutation($input: WebhookCreateInput!) {
    result: webhookCreate(input: $input) { success entity: webhook { id } }
}"""
_UPDATE_WEBHOOK = """mutation($id: String!, $input: WebhookUpdateInput!) {
    result: webhookUpdate(id: $id, input: $input) { success entity: webhook { id } }
}"""


class _Viewer(Shape):
    viewer: Named


class Hook(Shape):
    id: str
    url: str | None
    secret: SecretStr | None
    enabled: bool
    resource_types: frozenset[str]

    def faults(self, url: str | None, secret: str) -> list[str]:
        """Why its deliveries wouldn't serve a receiver at `url`, if that is known."""
        found = {
            "is disabled": not self.enabled,
            f"points at {self.url}": url and self.url != url,
            "doesn't send both Issues and Comments": not self.resource_types >= RESOURCES,
            "has a secret other than LINEAR_WEBHOOK_SECRET": self.secret and self.secret != SecretStr(secret),
        }
        return [fault for fault, holds in found.items() if holds]


class LinearAdmin:
    def __init__(self, api: LinearApi) -> None:
        self._api = api

    def whoami(self) -> str:
        return self._api.ask(_Viewer, "query { viewer { name } }").viewer.name

    def is_read_only(self) -> bool:
        """Linear doesn't list a key's scopes, so this changes nothing on an issue that doesn't exist."""
        try:
            self._api.ask(Written[Identified], queries.UPDATE_ISSUE, id=_NO_ISSUE, input={})
        except Refused as error:
            return not isinstance(error, NotFound) and "scope" in str(error).lower()
        return False

    def missing_labels(self) -> list[str]:
        """Those that neither the workspace nor any team has."""
        wanted = {"or": [{"name": {"eqIgnoreCase": name}} for name in LABELS]}

        def page(after: str | None) -> Page[Label]:
            return self._api.ask(Paged[Label], queries.NAMED_LABELS, filter=wanted, after=after).page

        present = {label.name.lower() for label in page(None).with_the_rest(page) if not label.is_group}
        return [name for name in LABELS if name not in present]

    def create_label(self, name: str) -> None:
        fields = {"name": name, "color": colour_of(name)}
        self._api.ask(Written[Identified], queries.CREATE_LABEL, input=fields)

    def our_webhooks(self, url: str | None, secret: str | None) -> list[Hook] | None:
        """Those at our address or else, as that can change, those with our secret. None unless we are an admin."""

        def page(after: str | None) -> Page[Hook]:
            return self._api.ask(Paged[Hook], _WEBHOOKS, after=after).page

        try:
            hooks = page(None).with_the_rest(page)
        except Refused:
            return None
        here = [hook for hook in hooks if url and hook.url == url]
        return here or [hook for hook in hooks if secret and hook.secret == SecretStr(secret)]

    def create_webhook(self, url: str, secret: str) -> None:
        fields = {"label": "debatebot", "url": url, "secret": secret, "resourceTypes": sorted(RESOURCES)}
        self._api.ask(Written[Identified], _CREATE_WEBHOOK, input=fields | {"allPublicTeams": True})

    def repair_webhook(self, hook: Hook, url: str, secret: str) -> None:
        resources = sorted(hook.resource_types | RESOURCES)
        fields = {"url": url, "secret": secret, "enabled": True, "resourceTypes": resources}
        self._api.ask(Written[Identified], _UPDATE_WEBHOOK, id=hook.id, input=fields)
