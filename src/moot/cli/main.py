"""The entry point. It uses the standard library only, and imports a command when it is called."""

import os
import sys

from moot import __version__
from moot.cli.catalog import COMMANDS, JOBS, TRIAGE
from moot.cli.failure import fail
from moot.errors import InputError, MootError

INTERRUPTED = 130


def main() -> int:
    arguments = sys.argv[1:]
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _dispatch(arguments)
        sys.stdout.flush()
    except MootError as error:
        return fail(error, as_json="--json" in arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again while flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else str(error)
        return fail(MootError(cause, code="system"), as_json="--json" in arguments)
    return code


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] == ["--json"] and len(arguments) > 1:
        arguments = [*arguments[1:], "--json"]
    if arguments[:1] == ["help"] and arguments[1:2] and not arguments[1].startswith("-"):
        arguments = [*arguments[1:], "--help"]
    name = arguments[0] if arguments else "--help"
    if name in ("--help", "-h", "help"):
        print(overview())
        return 0
    if name in ("--version", "-V"):
        print(f'{{"version": "{__version__}"}}' if "--json" in arguments else f"moot {__version__}")
        return 0
    if name not in COMMANDS:
        from difflib import get_close_matches

        hint = "".join(f" Did you mean `moot {close}`?" for close in get_close_matches(name, COMMANDS, n=1))
        raise InputError(f"There is no command {name!r}.{hint} `moot --help` lists them.", code="usage")
    try:
        if name in TRIAGE:
            module, _, function = TRIAGE[name][0].partition(":")
            return int(getattr(__import__(f"moot.cli.{module}", fromlist=[function]), function)(arguments[1:]))
        from moot.cli.typed import invoke

        return invoke(name, arguments[1:])
    except ModuleNotFoundError as error:
        raise InputError(
            f"`moot {name}` needs the package {error.name}, which is not installed. "
            "Install Moot with its dependencies; only the triage commands work without them.",
            code="missing_dependency",
        ) from error


def overview() -> str:
    lines = ["Moot gives each decision the thought it deserves.", "", "Usage: moot COMMAND [OPTIONS]"]
    for job, commands in JOBS.items():
        lines += ["", f"{job}:"]
        for name, (_, summary, example) in commands.items():
            lines.append(f"  {name:<17}{summary:<42}{example}")
    lines += [
        "",
        "`moot COMMAND --help` lists a command's options, and `moot --version` gives the version.",
        "With --json a command prints one JSON document. Exit codes: 0 done, 1 failed, 2 bad input, 3 waiting.",
    ]
    return "\n".join(lines)
