import json
import subprocess
import sys
from pathlib import Path

import moot

# Without `site`, Python sees the standard library and nothing that was installed.
BARE = [sys.executable, "-S", "-m", "moot"]


def test_triage_needs_no_dependency_and_the_rest_says_what_is_missing(tmp_path, home):
    def bare(*arguments):
        environment = {"PYTHONPATH": str(Path(moot.__file__).parents[1]), "MOOT_HOME": str(home)}
        return subprocess.run([*BARE, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert json.loads(bare("classify", "fix typo in README", "--json").stdout)["class"] == "A"
    for command in (
        ["--help"],
        ["brief", "Validate: email, password"],
        ["check", "B001"],
        ["campaign", "sso", "Add single sign-on"],
        ["step", "spec", "--content", "Staff sign in."],
        ["status"],
        ["check-escalation", "B"],
        ["outcome", "add retries", "--effort", "2h"],
        ["recall", "retries"],
        ["start", "add rate limits to the mailer"],
    ):
        assert bare(*command).returncode == 0, command
    refused = bare("runs")
    assert refused.returncode != 0
    assert "not installed" in refused.stderr
    assert "Traceback" not in refused.stderr
