"""Signs in to Linear, and makes its labels and its webhook."""

from debatebot.core.base import DebatebotError
from debatebot.core.labels import REQUEST_LABEL
from debatebot.settings import Settings
from debatebot.trackers.linear.admin import Hook, LinearAdmin
from debatebot.trackers.linear.api import Refused
from debatebot_workers.onboarding import manual_steps
from debatebot_workers.onboarding.connections import linear_admin, webhook_url
from debatebot_workers.onboarding.init.interview import Interview

_SECRET = "LINEAR_WEBHOOK_SECRET"


def set_up(interview: Interview) -> None:
    interview.keep("LINEAR_API_URL")
    if interview.settings.linear_client_id:
        interview.keep("LINEAR_CLIENT_ID")
        how_to_get = "It is in Linear, under Settings > API > your application. Switch on client credentials there."
        interview.sign_in("LINEAR_CLIENT_SECRET", how_to_get, _whoami)
    else:
        interview.sign_in("LINEAR_API_KEY", manual_steps.LINEAR_KEY, _whoami)
    interview.keep(_SECRET)
    with linear_admin(interview.settings) as admin:
        _make_labels(interview, admin)
        if not (url := webhook_url(interview.settings, "linear")):
            raise DebatebotError("The webhook needs the public address.")
        hooks = None if interview.settings.is_linear_app else admin.our_webhooks(url, interview.variables.get(_SECRET))
        if hooks is None:
            _ask_for_webhook(interview)
        else:
            _make_webhook(interview, admin, hooks, url)


def _whoami(settings: Settings) -> str:
    with linear_admin(settings) as admin:
        if admin.is_read_only():
            raise DebatebotError("That key may only read. Make one with Read and Write.")
        return admin.whoami()


def _make_labels(interview: Interview, admin: LinearAdmin) -> None:
    missing = admin.missing_labels()
    for name in missing:
        try:
            admin.create_label(name)
        except Refused:  # the bot makes its own labels when it first needs them, as the team's if it must
            return interview.say(
                "note",
                "We may not make workspace labels. "
                + (manual_steps.LINEAR_LABEL if name == REQUEST_LABEL else "The bot will make its own in each team."),
            )
    return interview.say("ok", f"Made the labels {', '.join(missing)}." if missing else "The labels are there.")


def _make_webhook(interview: Interview, admin: LinearAdmin, hooks: list[Hook], url: str) -> None:
    secret = interview.secret(_SECRET, next((hook.secret.get_secret_value() for hook in hooks if hook.secret), None))
    if not hooks:
        admin.create_webhook(url, secret)
        interview.say("ok", f"Made the webhook to {url}, for all public teams.")
    for hook in hooks:
        if hook.faults(url, secret):
            admin.repair_webhook(hook, url, secret)
            interview.say("ok", f"Updated the webhook: it is enabled, and sends Issues and Comments to {url}")
        else:
            interview.say("ok", f"The webhook to {url} is there.")


def _ask_for_webhook(interview: Interview) -> None:
    """A webhook made in Linear's form gets its secret from Linear, so the user must paste it here."""
    steps = manual_steps.linear_webhook(interview.settings)
    if _SECRET in interview.variables:
        return interview.say("note", f"This sign-in can't see the webhook. {_SECRET} must be this one's. {steps}")
    interview.say("", f"This sign-in may not make webhooks. {steps}")
    if secret := interview.ask("Its signing secret (hidden; Enter to do this later)", "", hidden=True):
        interview.save(LINEAR_WEBHOOK_SECRET=secret)
        return interview.say("ok", f"Saved {_SECRET}.")
    return interview.to_do(f"Make that webhook, and put its signing secret in .env as {_SECRET}.")
