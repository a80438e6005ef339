"""What the models are asked to return.

The schemas are strict and the validation is lenient. A server that enforces bounds keeps a weak model from rambling;
on one that doesn't, a long sentence or a score of 7 must not cost a whole review.
"""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from debatebot.core.record import Severity
from debatebot_workers.protocols.panel.tally import Category
from debatebot_workers.protocols.panel.verdict import Verdict
from debatebot_workers.protocols.panel.voices import PANEL

MOST_FINDINGS = 5  # for each voice


def _all_required(schema: dict[str, Any]) -> None:
    """Providers limit optional fields. Titles and docstrings would only take room in a small window."""
    schema["required"] = list(schema["properties"])
    schema.pop("description", None)
    for field in schema["properties"].values():
        field.pop("title", None)
        field.pop("default", None)


def _chars(most: int) -> Any:
    return Field(json_schema_extra={"maxLength": most})


def _items(most: int) -> Any:
    return Field(json_schema_extra={"maxItems": most})


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _upper(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value


def _category(value: object) -> object:
    return _upper(value) if _upper(value) in list(Category) else Category.ABSTAIN


def _shaped(pattern: str) -> Any:
    return Field(json_schema_extra={"pattern": pattern})


Text = Annotated[str, BeforeValidator(lambda text: text or ""), AfterValidator(str.strip)]
Label = Annotated[Text, AfterValidator(str.upper), _shaped("^F[0-9]{1,3}$")]
RowId = Annotated[Text, AfterValidator(str.upper), _shaped("^[CIN][0-9]{1,3}$")]
Rating = Annotated[Severity, BeforeValidator(_lower)]
Mark = Annotated[
    float,
    AfterValidator(lambda mark: int(min(5, max(1, mark)) + 0.5)),
    WithJsonSchema({"type": "integer", "enum": [1, 2, 3, 4, 5]}),
]


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_extra=_all_required)


class Citation(Answer):
    quote: Annotated[Text, _chars(140)]
    path: Annotated[Text, _chars(160)] = ""
    line: Annotated[int, BeforeValidator(lambda line: line or 0)] = 0


class Raised(Answer):
    title: Annotated[Text, _chars(90)]
    problem: Annotated[Text, _chars(340)] = ""
    consequence: Annotated[Text, _chars(240)] = ""
    fix: Annotated[Text, _chars(220)] = ""
    section: Annotated[Text, _chars(40)] = ""
    evidence: Annotated[tuple[Citation, ...], _items(2)] = ()
    severity: Rating


class Cast(Answer):
    finding: Label
    reason: Annotated[Text, _chars(180)] = ""
    category: Annotated[Category, BeforeValidator(_category)]
    severity: Annotated[Text, AfterValidator(str.lower), Field(json_schema_extra={"enum": [*map(str, Severity)]})] = ""


class Change(StrEnum):
    KEEP = "keep"
    CRITICAL = "critical"
    IMPORTANT = "important"
    CONSIDER = "consider"
    WITHDRAW = "withdraw"


class Revised(Answer):
    finding: Label
    reason: Annotated[Text, _chars(180)] = ""
    change: Annotated[Change, BeforeValidator(_lower)]


class Marks(Answer):
    completeness: Mark
    clarity: Mark
    feasibility: Mark
    security: Mark
    scalability: Mark
    user_experience: Mark


class PanelReview(Answer):
    """One schema for every voice in both rounds, since a change of schema empties the provider's cache."""

    findings: Annotated[tuple[Raised, ...], _items(MOST_FINDINGS)]
    votes: Annotated[tuple[Cast, ...], _items(MOST_FINDINGS * (len(PANEL) - 1))] = ()
    revisions: Annotated[tuple[Revised, ...], _items(MOST_FINDINGS)] = ()
    existing_code: Annotated[Text, _chars(260)] = ""
    scores: Marks
    verdict: Annotated[Verdict, BeforeValidator(_upper)]
    verdict_reason: Annotated[Text, _chars(180)] = ""
    assumption: Annotated[Text, _chars(180)] = ""
    assumption_finding: Annotated[Text, AfterValidator(str.upper), _chars(4)] = ""


class Duplicates(Answer):
    shared_defect: Annotated[Text, _chars(100)] = ""
    findings: Annotated[tuple[int, ...], _items(len(PANEL))]


class PanelMerge(Answer):
    groups: Annotated[tuple[Duplicates, ...], _items(MOST_FINDINGS * len(PANEL) // 2)]


class RowProse(Answer):
    row: RowId
    plain: Annotated[Text, _chars(160)] = ""
    unsettled: Annotated[Text, _chars(240)] = ""
    revisit: Annotated[Text, _chars(120)] = ""


class Choice(Answer):
    row: RowId
    question: Annotated[Text, _chars(140)] = ""
    would_help: Annotated[Text, _chars(160)] = ""
    about: Annotated[Text, _chars(180)] = ""
    option_a_label: Annotated[Text, _chars(40)] = ""
    option_a: Annotated[Text, _chars(260)] = ""
    option_b_label: Annotated[Text, _chars(40)] = ""
    option_b: Annotated[Text, _chars(260)] = ""
    leaning: Annotated[Text, _chars(180)] = ""
    noticeable: Annotated[Text, _chars(180)] = ""


class PanelSynthesis(Answer):
    summary: Annotated[Text, _chars(700)]
    plain_summary: Annotated[Text, _chars(400)] = ""
    codebase_context: Annotated[Text, _chars(600)] = ""
    rows: Annotated[tuple[RowProse, ...], _items(MOST_FINDINGS * len(PANEL) + 2)] = ()
    escalations: Annotated[tuple[Choice, ...], _items(MOST_FINDINGS * len(PANEL))] = ()
    alternative: Annotated[Text, _chars(300)] = ""
    observations: Annotated[tuple[Annotated[Text, _chars(200)], ...], _items(2)] = ()
