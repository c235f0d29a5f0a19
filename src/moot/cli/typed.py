"""Running the commands that are written with Typer."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import typer

from moot.cli.catalog import COMMANDS
from moot.cli.delibera import rewritten
from moot.errors import InputError


def load(name: str) -> Any:
    """The command object for a catalog entry, which names either a function or a Typer group."""
    target, _, example = COMMANDS[name]
    module, _, attribute = target.partition(":")
    app = getattr(import_module(f"moot.cli.{module}"), attribute)
    if not isinstance(app, typer.Typer):
        function, app = app, typer.Typer()
        app.command(name)(function)
    app.rich_markup_mode = None
    app._add_completion = False
    command = typer.main.get_command(app)
    command.epilog = f"Example: {example}"
    return command


def invoke(name: str, arguments: list[str]) -> int:
    with _usage_errors(name):
        command = load(name)
        code = command.main(
            rewritten(name, command, arguments),
            prog_name=f"moot {name}",
            standalone_mode=False,
            help_option_names=["-h", "--help"],
        )
    return code if isinstance(code, int) else 0


def parsed(name: str, arguments: list[str]) -> Any:
    """The context that the command would be called with."""
    with _usage_errors(name):
        command = load(name)
        return command.make_context(f"moot {name}", rewritten(name, command, arguments))


@contextmanager
def _usage_errors(name: str) -> Iterator[None]:
    try:
        yield
    except typer.Abort:
        raise KeyboardInterrupt from None
    except typer.TyperException as error:
        raise InputError(f"{error.format_message()} See `moot {name} --help`.", code="usage") from None
