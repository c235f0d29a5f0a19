import json

import pytest

from tests.support.in_process import run_moot


def test_json_counts_before_a_subcommand_too(panel):
    run_id = panel.run().run_id
    assert json.loads(run_moot("runs", "--json", "delete", run_id).stdout) == {"run_id": run_id, "deleted": True}


@pytest.mark.parametrize("words", [["run"], ["classify"], ["runs", "delete"]])
def test_help_with_a_command_is_that_commands_help(words):
    assert run_moot("help", *words).stdout == run_moot(*words, "--help").stdout != run_moot("help").stdout


@pytest.mark.parametrize("arguments", [["completion"], ["serve", "--port", "99999"]])
def test_a_usage_error_is_one_line_of_whole_sentences(arguments):
    (line,) = run_moot(*arguments).stderr.splitlines()
    assert line.endswith(f". See `moot {arguments[0]} --help`.")
