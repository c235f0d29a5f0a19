import shlex

import pytest

from moot.cli import triage, typed
from moot.cli.catalog import COMMANDS, TRIAGE
from moot.cli.outline import outline
from scripts.cli_reference import PAGE, reference
from tests.support.in_process import run_moot


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run `python scripts/cli_reference.py`."


def parse(name, arguments):
    """As the command would, down to its subcommand, without running it."""
    if name in TRIAGE:
        triage.parser(name).parse_args(arguments)
        return
    command = typed.load(name)
    while arguments and arguments[0] in getattr(command, "commands", {}):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context(name, arguments)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example_that_parses(name):
    for command in outline(name).walk():
        shown = run_moot(*command.words, "--help")
        assert command.example, f"`moot {' '.join(command.words)}` needs epilog='Example: ...'"
        assert shown.returncode == 0 and "".join(command.example.split()) in "".join(shown.stdout.split())
        words = shlex.split(command.example.partition(" < ")[0].partition(" > ")[0])
        assert words[: len(command.words) + 1] == ["moot", *command.words]
        parse(name, words[2:])
