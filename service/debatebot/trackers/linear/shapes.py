"""The base of everything that we read from Linear."""

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

TRACKER = "linear"


class Shape(BaseModel):
    """Names only the fields that we read. Linear's own names are in camel case."""

    model_config = ConfigDict(frozen=True, defer_build=True, alias_generator=to_camel)
