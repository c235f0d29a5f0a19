"""The `moot` command without a new process, for tests that run many."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

from moot.cli.main import main


def run_moot(*arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    nothing = io.TextIOWrapper(io.BytesIO())
    argv = ["moot", *map(str, arguments)]
    with patch.multiple(sys, argv=argv, stdin=nothing), redirect_stdout(out), redirect_stderr(err):
        code = main()
    return CompletedProcess(argv, code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
