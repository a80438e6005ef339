"""Who sits on the panel."""

from dataclasses import dataclass

from debatebot_prompts import render


@dataclass(frozen=True)
class Voice:
    key: str  # in records and in the operator's settings
    name: str

    @property
    def role(self) -> str:
        return render(f"panel/voices/{self.key}")


PANEL = (
    Voice("security", "Security Skeptic"),
    Voice("performance", "Performance Pragmatist"),
    Voice("architecture", "Architectural Purist"),
    Voice("ux", "UX Advocate"),
)
