"""Who may call which tool. Every layer can only forbid, so the strictest wins."""

from fnmatch import fnmatchcase

from pydantic import ConfigDict, NonNegativeInt

from moot.record.base import Data


class Rule(Data):
    """Tool names, or patterns such as `web_*`. With no `allow`, all that is not denied is allowed."""

    model_config = ConfigDict(extra="forbid")

    allow: list[str] | None = None
    deny: list[str] = []

    def objection(self, tool: str) -> str | None:
        if _matches(tool, self.deny):
            return f"denies {tool}"
        if self.allow is not None and not _matches(tool, self.allow):
            return f"allows only {', '.join(self.allow)}" if self.allow else "allows no tool"
        return None


class Policy(Rule):
    roles: dict[str, Rule] = {}
    steps: dict[str, Rule] = {}
    max_calls: NonNegativeInt | None = None

    def denial(self, tool: str, *, role: str, step: str, spent: int) -> str | None:
        """The rule that forbids this call, in words."""
        layers = [
            ("the global policy", self),
            *((f"the policy for role {role}", rule) for key, rule in self.roles.items() if _matches(role, [key])),
            *((f"the policy for step {step}", rule) for key, rule in self.steps.items() if _matches(step, [key])),
        ]
        for layer, rule in layers:
            if objection := rule.objection(tool):
                return f"{layer} {objection}"
        if self.max_calls is not None and spent >= self.max_calls:
            return f"the budget of {self.max_calls} tool calls (max_calls) is spent"
        return None


def _matches(name: str, patterns: list[str]) -> bool:
    """Case is ignored, so that a slip of the shift key opens no gap in a policy."""
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)
