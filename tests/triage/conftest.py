import json
import subprocess

import pytest

from moot.cli import triage


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Each test works in its own folder, with no git settings of the developer's."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path.parent / "no-gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    return tmp_path


@pytest.fixture
def command(capsys):
    """Run a triage command in this process, and return its JSON."""

    def run(name, *arguments, exit_code=0):
        capsys.readouterr()
        assert getattr(triage, name.replace("-", "_"))([*map(str, arguments), "--json"]) == exit_code
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def git(project):
    """A repository with one commit, and a way to run git in it."""

    def run(*arguments, cwd=project):
        return subprocess.run(["git", *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout.strip()

    run("init", "-b", "main")
    (project / "shared.txt").write_text("one\n")
    run("add", ".")
    run("commit", "-m", "First")
    return run
