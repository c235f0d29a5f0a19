"""Every command as plain data, whichever parser it is written with: for completion and the generated reference."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moot.cli import triage, typed
from moot.cli.catalog import COMMANDS, TRIAGE


@dataclass(frozen=True)
class Parameter:
    flags: tuple[str, ...]
    """Empty for a positional argument."""
    value: str
    """What its value is called; empty for a switch."""
    help: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    summary: str
    description: str
    example: str
    parameters: tuple[Parameter, ...]
    subcommands: tuple["Command", ...]

    def walk(self) -> Iterator["Command"]:
        yield self
        for subcommand in self.subcommands:
            yield from subcommand.walk()


def outline(name: str) -> Command:
    summary = COMMANDS[name][1]
    if name in TRIAGE:
        return _from_argparse((name,), summary, triage.parser(name))
    return _from_typer((name,), summary, typed.load(name))


def _from_argparse(words: tuple[str, ...], summary: str, parser: argparse.ArgumentParser) -> Command:
    parameters, subcommands = [], []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            subcommands = [_from_argparse((*words, n), sub.description or "", sub) for n, sub in action.choices.items()]
        elif action.dest != "help" and action.help != argparse.SUPPRESS:
            value = "" if action.nargs == 0 else str(action.metavar or action.dest.upper())
            choices = tuple(map(str, action.choices or ()))
            parameters.append(Parameter(tuple(action.option_strings), value, action.help or "", choices))
    description, example = _line(parser.description), _example(parser.epilog)
    return Command(words, summary, description, example, tuple(parameters), tuple(subcommands))


def _from_typer(words: tuple[str, ...], summary: str, command: Any) -> Command:
    subcommands = tuple(
        _from_typer((*words, name), _line(sub.help).partition(". ")[0], sub)
        for name, sub in getattr(command, "commands", {}).items()
        if not sub.hidden
    )
    parameters = tuple(_typer_parameter(each) for each in command.params if not each.hidden)
    return Command(words, summary, _line(command.help), _example(command.epilog), parameters, subcommands)


def _typer_parameter(parameter: Any) -> Parameter:
    choices = tuple(map(str, parameter.type_descriptor.choices or ()))
    if parameter.param_type_name == "argument":
        return Parameter((), parameter.metavar or parameter.name.upper(), _line(parameter.help), choices)
    kind = {int: "N", float: "X", Path: "PATH"}.get(parameter.type_descriptor.annotation, "TEXT")
    value = "" if parameter.is_flag or parameter.count else parameter.metavar or kind
    return Parameter((*parameter.opts, *parameter.secondary_opts), value, _line(parameter.help), choices)


def _line(text: str | None) -> str:
    return " ".join((text or "").split())


def _example(epilog: str | None) -> str:
    return _line(epilog).partition("Example: ")[2]
