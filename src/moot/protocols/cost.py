"""The most calls that a protocol can make, with every round forced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from moot.protocols.conditions import holds
from moot.protocols.schema import DEFAULT_CHILDREN, DEFAULT_OPTIONS, MOST_DRAFT_REVIEWERS, Protocol, Step


@dataclass(frozen=True)
class Sizes:
    analysts: int = 5
    editors: int = 2
    rounds: int = 2
    options: int = 0
    """As given by the user; 0 leaves it to the framing."""
    portions: int = 0
    checker_calls: bool = False
    web_calls: int = 0
    known: Mapping[str, object] = field(default_factory=dict)
    """Metrics whose values are already certain. A condition on any other is taken to hold."""


def most_calls(protocol: Protocol, sizes: Sizes) -> tuple[list[str], int]:
    """The steps that can run, as an indented outline, and the total."""
    walk = _Walk(sizes, sizes.options or DEFAULT_OPTIONS)
    total = walk.count(protocol.steps, times=1, depth=0, children=[])
    return walk.lines, total


class _Uncertain(Exception):
    pass


@dataclass
class _Walk:
    sizes: Sizes
    options: int
    lines: list[str] = field(default_factory=list)

    def count(self, steps: Sequence[Step], times: int, depth: int, children: list[Step]) -> int:
        """`children` gathers the steps that have added children to the current branch."""
        total = 0
        for step in filter(self._may_run, steps):
            if step.sequence:
                total += self.count(step.body, times, depth, children)
            elif step.body:
                if width := self._width(step, children):
                    label = f"for each of the {step.for_each}" if step.for_each else "repeat"
                    self.lines.append(f"{'  ' * depth}{label} (at most {width})")
                    below = [] if step.for_each in ("options", "children") else children
                    total += self.count(step.body, times * width, depth + 1, below)
            else:
                calls = times * self._calls(step)
                cost = f": {calls} call{'s' * (calls != 1)}" if calls else ""
                self.lines.append(f"{'  ' * depth}{step.verb} {getattr(step, step.verb)}{cost}")
                self._note_growth(step, children)
                total += calls
        return total

    def _note_growth(self, step: Step, children: list[Step]) -> None:
        if step.ask == "frame":
            self.options = self.sizes.options or step.children or DEFAULT_OPTIONS
        elif step.select == "branches" and step.keep and step.when is None:
            self.options = min(self.options, step.keep)
        elif step.ask == "expansion" or step.select == "children":
            children.append(step)

    def _calls(self, step: Step) -> int:
        if step.check in ("claims", "disputes"):
            return int(self.sizes.checker_calls)
        if step.retrieve in ("question", "branch"):
            return self.sizes.web_calls
        return int(step.ask is not None)

    def _width(self, step: Step, children: list[Step]) -> int:
        sizes = self.sizes
        if step.repeat is not None:
            return step.repeat if isinstance(step.repeat, int) else sizes.rounds - 1
        wanted = [each for each in children if step.child_kind in (None, each.child_kind or "plan")]
        return {
            "analysts": sizes.analysts,
            "editors": sizes.editors,
            "dissenters": min(sizes.analysts, MOST_DRAFT_REVIEWERS),
            "options": self.options,
            "children": sum(each.children or DEFAULT_CHILDREN for each in wanted),
            "code": sizes.portions,
        }[str(step.for_each)]

    def _may_run(self, step: Step) -> bool:
        def metric(name: str) -> object:
            if name not in self.sizes.known:
                raise _Uncertain
            return self.sizes.known[name]

        try:
            return step.when is None or holds(step.when, metric)
        except _Uncertain:
            return True
