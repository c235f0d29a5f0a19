"""`moot completion`. The scripts hold every word, so pressing Tab never waits for Python to start."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

import typer

from moot.cli.catalog import COMMANDS
from moot.cli.outline import Command, Parameter, outline
from moot.cli.output import JsonFlag, print_json
from moot.protocols.presets import BUNDLED_PRESETS

_HELP = Parameter(("--help",), "", "Show the options")
_VERSION = Parameter(("--version",), "", "Show the version")

# Each script walks the words typed so far to find the subcommand, then looks up what may follow it or the last flag.
_BASH = """\
# Completion for moot. Save as ~/.local/share/bash-completion/completions/moot, or source it.
_moot() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} at=moot word offer=
    if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD-2]}; fi
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        case "$at $word" in @PATHS@) at="$at $word" ;; esac
    done
    case "$at,$previous,$current" in
@CASES@
    esac
    COMPREPLY=($(compgen -W "$offer" -- "$current"))
}
complete -o default -F _moot moot"""

_ZSH = """\
#compdef moot
# Completion for moot. Save as _moot in a folder of your $fpath, or source it after compinit.
_moot() {
    local previous=${words[CURRENT-1]} at=moot word
    local -a offer
    if [[ $PREFIX == --*=* ]]; then previous=${PREFIX%%=*}; compset -P 1 '*='; fi
    for word in "${(@)words[2,CURRENT-1]}"; do
        case "$at $word" in @PATHS@) at="$at $word" ;; esac
    done
    case "$at,$previous,$PREFIX" in
@CASES@
    esac
    if (( $#offer )); then _describe moot offer; else _files; fi
}
if [[ ${zsh_eval_context[-1]} == loadautofunc ]]; then _moot "$@"; else compdef _moot moot; fi"""

_FISH = """\
# Completion for moot. Save as ~/.config/fish/completions/moot.fish, or source it.
function __moot_at
    set -l at moot
    for word in (commandline -opc)[2..-1]
        contains -- "$at $word" @PATHS@; and set at "$at $word"
    end
    test "$at" = "$argv[1]"
end
complete -c moot -e
@CASES@"""


def completion(
    shell: Annotated[Literal["bash", "zsh", "fish"], typer.Argument(metavar="SHELL", case_sensitive=False)],
    as_json: JsonFlag = False,
) -> None:
    """Print a script that completes Moot's commands, subcommands and flags. Its first lines say where to save it."""
    root = Command((), "", "", "", (_VERSION,), tuple(map(_outline, COMMANDS)))
    commands = list(root.walk())
    paths = [shlex.quote(_path(command)) for command in commands[1:]]
    if shell == "fish":
        template, cases = _FISH, [line for command in commands for line in _fish_lines(command)]
    else:
        template = _BASH if shell == "bash" else _ZSH
        assign = _bash_offer if shell == "bash" else _zsh_offer
        cases = [f"        {key}) offer={assign(words)} ;;" for command in commands for key, words in _cases(command)]
    script = template.replace("@PATHS@", (" " if shell == "fish" else "|").join(paths))
    script = script.replace("@CASES@", "\n".join(cases))
    if as_json:
        print_json({"shell": shell, "script": script + "\n"})
    else:
        print(script)


def _outline(name: str) -> Command:
    """`moot start` passes on the flags of `moot run`, so its own parser does not know them."""
    command = outline(name)
    if name != "start":
        return command
    taken = {"--dry-run", "--detach", *(flag for own in command.parameters for flag in own.flags)}
    passed = [each for each in outline("run").parameters if each.flags and taken.isdisjoint(each.flags)]
    return replace(command, parameters=(*command.parameters, *passed))


def _path(command: Command) -> str:
    return " ".join(("moot", *command.words))


def _flags(command: Command) -> list[Parameter]:
    return [parameter for parameter in (*command.parameters, _HELP) if parameter.flags]


def _values(parameter: Parameter) -> list[str]:
    """Its choices, or those that its value's name spells out, as in `quick|balanced|deep`."""
    if "--preset" in parameter.flags:
        return list(BUNDLED_PRESETS)  # Not choices, since the configuration may add others.
    spelled = parameter.value.split("|") if "|" in parameter.value else []
    return list(parameter.choices) or [word for word in spelled if re.fullmatch(r"[a-z][a-z-]*", word)]


def _next_words(command: Command) -> dict[str, str]:
    positional = [value for parameter in command.parameters if not parameter.flags for value in _values(parameter)]
    return {sub.words[-1]: sub.summary for sub in command.subcommands} | dict.fromkeys(positional, "")


def _cases(command: Command) -> Iterator[tuple[str, dict[str, str]]]:
    """Patterns over `command,previous word,current word`, and the words to offer. With none, files are offered."""
    path = _path(command)
    for parameter in _flags(command):
        if parameter.value:
            yield "|".join(f"'{path},{flag},'*" for flag in parameter.flags), dict.fromkeys(_values(parameter), "")
    yield f"'{path},'*,-*", {flag: parameter.help for parameter in _flags(command) for flag in parameter.flags}
    if words := _next_words(command):
        yield f"'{path},'*", words


def _bash_offer(words: dict[str, str]) -> str:
    return shlex.quote(" ".join(words))


def _zsh_offer(words: dict[str, str]) -> str:
    return f"({' '.join(shlex.quote(f'{word}:{about}' if about else word) for word, about in words.items())})"


def _fish_lines(command: Command) -> Iterator[str]:
    start = f"complete -c moot -n \"__moot_at '{_path(command)}'\""
    for word, about in _next_words(command).items():
        yield f"{start} -f -a {word} -d {_fish_quoted(about)}"
    for parameter in _flags(command):
        names = " ".join(f"-l {flag[2:]}" if flag.startswith("--") else f"-s {flag[1:]}" for flag in parameter.flags)
        values = _values(parameter)
        takes = f" -x -a '{' '.join(values)}'" if values else " -r" if parameter.value else ""
        yield f"{start} {names}{takes} -d {_fish_quoted(parameter.help)}"


def _fish_quoted(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"
