"""A stand-in Linear for tests, on the official schema where that is at hand."""

import hmac

from debatebot_workers.sandbox.linear import LinearStandIn
from tests.support.reference import find_reference

OFFICIAL_SCHEMA = "reference/linear-schema.graphql"


def new_linear():
    """Not yet serving: use it in a `with` block."""
    return LinearStandIn(schema_path=find_reference(OFFICIAL_SCHEMA))


def signed(body, secret):
    """The arguments of a webhook call, for bytes that the stand-in would never send."""
    return body, {"linear-signature": hmac.new(secret.encode(), body, "sha256").hexdigest()}


def as_app(bot, stand_in):
    """Gives the bot the app's credentials, beside whatever key it has."""
    bot.configure(linear_client_id=stand_in.app.client_id, linear_client_secret=stand_in.app.client_secret)
