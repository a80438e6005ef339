"""The ways in which Linear says no."""

from graphql import GraphQLError


class Refusal(GraphQLError):
    def __init__(
        self, message: str, shown: str, *, kind: str = "invalid input", code: str = "INPUT_ERROR", status: int = 200
    ) -> None:
        super().__init__(message, extensions={"type": kind, "code": code, "userPresentableMessage": shown})
        self.status = status


def invalid(reason: str) -> Refusal:
    return Refusal("Argument Validation Error", reason, code="INVALID_INPUT")


def not_found(entity: str) -> Refusal:
    return Refusal(f"Entity not found: {entity}", f"Could not find referenced {entity}.")


def forbidden(reason: str) -> Refusal:
    return Refusal("Forbidden", reason, kind="forbidden", code="FORBIDDEN", status=400)


def conflict(entity: str, id_: str) -> Refusal:
    shown = f"Entity {entity} with id {id_} already exists."
    return Refusal(f"conflict on insert of {entity}", shown, status=200 if entity == "Comment" else 400)


def not_signed_in() -> Refusal:
    shown = "You need to authenticate to access this operation."
    return Refusal("Authentication required", shown, kind="authentication error", code="AUTHENTICATION_ERROR")


def rate_limited() -> Refusal:
    return Refusal("Rate limit exceeded", "Too many requests.", kind="ratelimited", code="RATELIMITED")
