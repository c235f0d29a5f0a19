import json
import signal
import sys
from types import SimpleNamespace

import pytest

from moot.cli.main import main
from tests.support.panel import MODELS, QUESTION


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """`moot eval` in this process, which spares each test the start-up."""
    monkeypatch.chdir(tmp_path)
    on_term = signal.getsignal(signal.SIGTERM)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["moot", "eval", *map(str, arguments)])
        code = main()
        printed = capsys.readouterr()
        data = json.loads(printed.out) if "--json" in arguments else None
        return SimpleNamespace(code=code, out=" ".join(printed.out.split()), err=printed.err, data=data)

    yield run
    signal.signal(signal.SIGTERM, on_term)


@pytest.fixture
def suite(panel, tmp_path):
    """Writes a suite on the scripted panel's question, with a case for each set of changes. Gives the flags for it."""

    def write(*changes, **keys):
        usual = {"question": QUESTION, "evidence": str(panel.evidence), "options": ["Stay", "Move"]}
        cases = [{"id": f"c{number}", **usual, **change} for number, change in enumerate(changes, 1)]
        (tmp_path / "suite.yaml").write_text(json.dumps({"suite_name": "queue", "cases": cases, **keys}))
        models = [part for model in MODELS for part in ("--model", model)]
        return ["--suite", "suite.yaml", *models, "--checker", "extractive"]

    return write
