import json

from tests.support.in_process import run_moot
from tests.support.panel import QUESTION


def ran(tree, *flags):
    done = run_moot("run", "--question", QUESTION, "--evidence-dir", tree.panel.evidence, *flags, "--json")
    return done.returncode, json.loads(done.stdout)


def test_one_role_gets_the_model_and_the_rest_are_extractive(tree):
    model = ["--llm-provider", "openai", "--llm-model", "m1", "--llm-temperature", "0.3", "--llm-max-output-tokens=99"]
    code, record = ran(tree, "--use-llm-planner", *model, "--auto-approve-gates", "--checker", "none")
    (call,) = tree.panel.calls
    assert (code, record["protocol"], call.task, call.model, call.body["temperature"]) == (
        0,
        "tree",
        "frame",
        "m1",
        0.3,
    )
    assert 99 in call.body.values()
    assert {use["spec"] for use in record["models"]} == {"openai:m1", "extractive"}
    assert run_moot("replay", "--run-id", record["run_id"]).returncode == 0


def test_use_all_llm_includes_the_validator_and_gates_follow_the_flags(tree):
    model = ["--use-all-llm", "--llm-model", "openai:m1"]
    assert ran(tree, *model)[0] == 3
    assert ran(tree, *model, "--no-gates")[0] == 0
    assert {"frame", "proposal", "research", "attack", "verdicts"} <= {call.task for call in tree.panel.calls}


def test_the_aliases_stay_out_of_the_help_and_a_slip_is_named(tree):
    assert not any(flag in run_moot("run", "--help").stdout for flag in ("--llm", "--question", "--evidence-dir"))
    code, printed = ran(tree, "--use-llm-reasearcher")
    assert (code, "researcher" in printed["error"]["message"]) == (2, True)
