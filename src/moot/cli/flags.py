"""Flags that several commands share, and reading their NAME=VALUE forms."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import typer

from moot.errors import InputError


def flag(name: str, metavar: str | None, help: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False, **settings)


RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or the start of it.")]
Yes = Annotated[bool, flag("--yes", None, "Approve every gate. Accepts no blocking objection.")]
Weights = Annotated[list[str] | None, flag("--weights", "NAME=W,...", "The criteria, and what each weighs.")]
Constraints = Annotated[list[str] | None, flag("--constraint", "TEXT", "Something that must hold. May be repeated.")]
Evidence = Annotated[list[str] | None, flag("--evidence", "PATH", "A file, folder or URL. May be repeated.")]
Models = Annotated[list[str] | None, flag("--model", "SPEC", "Such as anthropic:NAME. Several are dealt over seats.")]
RoleModels = Annotated[list[str] | None, flag("--role-model", "ROLE=SPEC", "A model for one role. May be repeated.")]
Checker = Annotated[str | None, flag("--checker", "local|none|SPEC", "What judges claims.")]
MaxCalls = Annotated[int | None, flag("--max-calls", "N", "Stop, resumably, before this is passed.")]
MaxCost = Annotated[float | None, flag("--max-cost", "USD", "Stop, resumably, before this is passed.")]
TokenBudget = Annotated[int | None, flag("--token-budget", "N", "Stop, resumably, before this is passed.")]
Timeout = Annotated[float | None, flag("--timeout", "SECONDS", "For one attempt at a call. Default: 120.")]
MaxConcurrent = Annotated[int | None, flag("--max-concurrent", "N", "Calls at once. Default: 8.")]
MaxBranches = Annotated[int | None, flag("--max-parallel-branches", "N", "Branches of a tree at once.")]
GateTimeout = Annotated[float | None, flag("--gate-timeout", "SECONDS", "Then leave a prompt waiting.", min=0)]
Detach = Annotated[bool, flag("--detach", None, "Hand the run to a worker, and print its id.")]


def pairs(texts: Iterable[str] | None, name: str, form: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in (item for text in texts or () for item in re.split(r"[,;](?=[^,;]*=)", text.strip(" ,;"))):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (key and equals and value) or key in found:
            problem = f"{key!r} is given twice" if key in found else f"{item.strip()!r} is not of that form"
            raise InputError(f"{name} takes {form}, and {problem}.", code="usage")
        found[key] = value
    return found


def weights_from(texts: Iterable[str] | None) -> dict[str, float]:
    weights = {}
    for name, value in pairs(texts, "--weights", "NAME=WEIGHT,...").items():
        try:
            weights[name] = float(value.removesuffix("%"))
        except ValueError:
            raise InputError(f"--weights: {value!r}, for {name}, is not a number such as 3 or 0.5.") from None
    return weights


def given(values: Mapping[str, Any], options: type) -> Any:
    """Those of a command's parameters that are keys of this `TypedDict`, and were set."""
    typed = dict(values)
    if "weights" in typed:
        typed["weights"] = weights_from(typed["weights"])
    if "role_models" in typed:
        typed["role_models"] = pairs(typed["role_models"], "--role-model", "ROLE=SPEC")
    return {name: value for name, value in typed.items() if name in options.__annotations__ and value is not None}
