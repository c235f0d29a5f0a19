"""The completion scripts, in real shells."""

import os
import pty
import re
import select
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.in_process import run_moot

TYPED = {
    "moot clas": "moot classify",
    "moot decisions sco": "moot decisions scoreboard",
    "moot worktree disp": "moot worktree dispatch",
    "moot worktree dispatch --jo": "moot worktree dispatch --jobs",
    "moot run 'Why not runs?' --pres": "moot run Why not runs? --preset",
    "moot run --retrieval-method hy": "moot run --retrieval-method hybrid",
    "moot run --retrieval-method=hy": "moot run --retrieval-method=hybrid",
    "moot run --evidence notes-o": "moot run --evidence notes-on-queues.md",
    "moot install claude --uni": "moot install claude --uninstall",
    "moot run --preset qu": "moot run --preset quick",
    "moot start x --ev": "moot start x --evidence",
    "moot completion z": "moot completion zsh",
}
SHELLS = {
    "bash": (["--norc", "-i"], 'moot() { echo "<$*>"; }; source ./script'),
    "zsh": (["-f", "-i"], 'moot() { echo "<$*>"; }; fpath=($PWD $fpath); autoload compinit; compinit -u -D'),
    "fish": (["--no-config", "-i"], 'function moot; echo "<$argv>"; end; source ./script'),
}


@contextmanager
def terminal(command, folder):
    """Gives a function that types a line, and returns what the stand-in for `moot` was called with."""
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "dumb"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shell = subprocess.Popen(["setsid", "--ctty", *command], cwd=folder, env=environment, **streams)

    def enter(line):
        os.write(ours, line.encode() + b"\n")
        screen = ""
        while not (called := re.search(r"<([^$<>\n]*)>\r\n", screen)):
            assert select.select([ours], [], [], 30)[0], screen
            screen += os.read(ours, 65536).decode(errors="replace")
        return f"moot {called[1]}"

    try:
        yield enter
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_subcommands_flags_and_values(shell, tmp_path):
    if not (shutil.which(shell) and shutil.which("setsid")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{shell} or setsid is not installed")
    (tmp_path / ("_moot" if shell == "zsh" else "script")).write_text(run_moot("completion", shell).stdout)
    (tmp_path / "notes-on-queues.md").touch()
    flags, setup = SHELLS[shell]
    with terminal([shell, *flags], tmp_path) as enter:
        assert enter(f"{setup}; moot ready") == "moot ready"
        assert {typed: enter(f"{typed}\t") for typed in TYPED} == TYPED
