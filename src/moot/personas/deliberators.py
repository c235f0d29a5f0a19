"""Persona files written for the Deliberators tool."""

import re
from typing import Any

from moot.personas.schema import Domains, Forbidden, Method, Name, Persona, Role, Sentence, Tier, words
from moot.record.base import Data

_CODE_WORDS = {"code", "software", "programming", "testing", "refactoring", "security", "api", "debugging"}
_FORMAT = re.compile(r"FORMAT YOUR RESPONSE|^[#* ]{0,8}(?i:format your response)", re.MULTILINE)
# The layout asked for has headings of its own, so only a return to the rules ends it.
_RULES = re.compile(r"^[^\n:]{0,40}(FORBIDDEN|MUST NOT)", re.MULTILINE)


class DeliberatorsPersona(Data):
    """Other keys, `output_format` among them, describe a prose reply and are passed over."""

    name: Name
    model: Tier | None = None
    role: Role
    domains: Domains
    reasoning_style: Sentence
    forbidden: Forbidden
    focus: Sentence
    system_prompt: Method

    def translate(self) -> Persona:
        return Persona(
            name=self.name,
            role=self.role,
            domains=self.domains,
            reasoning_style=self.reasoning_style,
            reviews_code=not _CODE_WORDS.isdisjoint(words(" ".join(self.domains))),
            tier=self.model,
            focus=self.focus,
            method=_as_a_lens(_without_layout(self.system_prompt), self.name) or self.reasoning_style,
            forbidden=self.forbidden,
        )


def is_deliberators_persona(data: Any) -> bool:
    return isinstance(data, dict) and "method" not in data and ("system_prompt" in data or "output_format" in data)


def _without_layout(prompt: str) -> str:
    """Replies follow a JSON schema, which instructions for laying out prose would fight."""
    kept, position = [], 0
    while layout := _FORMAT.search(prompt, position):
        before = prompt[position : layout.start()]
        kept.append(before[: max(before.rfind(end) for end in ".!?\n") + 1].rstrip())
        rules = _RULES.search(prompt, layout.end())
        position = rules.start() if rules else len(prompt)
    return "\n".join([*kept, prompt[position:]]).strip()


def _as_a_lens(prompt: str, name: str) -> str:
    return re.sub(rf"\AYou are (?=[^.,\n]{{0,30}}{re.escape(name)})", "Think like ", prompt)
