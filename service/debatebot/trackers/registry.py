"""The trackers that the settings switch on."""

from datetime import timedelta

from debatebot.core.toml import BadConfig
from debatebot.settings import Settings
from debatebot.trackers.base import Tracker, Webhook
from debatebot.trackers.linear.webhook import LinearWebhook


def webhooks(settings: Settings) -> dict[str, Webhook]:
    """By tracker. Refuses one that is half set up: without its secret, anyone could speak for it."""
    found: dict[str, Webhook] = {}
    if settings.linear_api_key or settings.linear_webhook_secret:
        if not settings.linear_webhook_secret:
            raise BadConfig("LINEAR_WEBHOOK_SECRET is not set. Copy the signing secret from the webhook in Linear.")
        if not settings.linear_api_key:
            raise BadConfig("LINEAR_API_KEY is not set. Create a key in Linear, under Settings, Security & access.")
        max_age = timedelta(hours=settings.config.linear.webhook_max_age_hours)
        found["linear"] = LinearWebhook(settings.linear_webhook_secret.get_secret_value(), max_age)
    if not found:
        raise BadConfig("No tracker is set up. Set LINEAR_API_KEY and LINEAR_WEBHOOK_SECRET, or try `debatebot demo`.")
    return found


def connect(name: str, settings: Settings) -> Tracker:
    """Imports the client here, as the receiver never needs it."""
    if name == "linear" and settings.linear_api_key:
        from debatebot.trackers.linear.tracker import LinearTracker

        key = settings.linear_api_key.get_secret_value()
        return LinearTracker(settings.linear_api_url, key, settings.config.linear.comment_characters)
    raise BadConfig(f"This worker has no credentials for {name}. Give it the same settings as the receiver.")
