import shlex
from pathlib import Path

from ruamel.yaml import YAML

from tests.support.in_process import run_moot
from tests.support.panel import CAPACITY


def test_the_pre_commit_hook_fails_once_a_deciding_fact_changes(panel, monkeypatch, tmp_path):
    [hook] = YAML(typ="safe").load(Path(__file__).parents[2] / ".pre-commit-hooks.yaml")
    assert hook["always_run"] and not hook["pass_filenames"]
    monkeypatch.chdir(panel.evidence.parent)
    panel.run(evidence=["evidence"])
    run_moot("decisions", "export", "--out", "decisions.json")
    monkeypatch.setenv("MOOT_HOME", str(tmp_path))  # A colleague's machine, with no store.

    arguments = [*shlex.split(hook["entry"])[1:], "decisions.json", "--checker", "none"]
    assert run_moot(*arguments).returncode == 0
    notes = panel.evidence / "notes.md"
    notes.write_text(notes.read_text().replace("1,800", "300"))
    broken = run_moot(*arguments)
    assert broken.returncode == 1 and CAPACITY in broken.stdout
