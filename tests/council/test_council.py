import json
import re

import pytest

import moot
from moot import Answer, InputError
from tests.support.in_process import run_moot
from tests.support.panel import QUESTION, seat_of

CHARTER = """\
members:
  - {name: Architect, domains: [architecture], model: "openai:m1"}
  - {name: Guardian, domains: [security], model: "openai:m2"}
  - {name: Operator, domains: [operations], model: "openai:m3", keywords: [pager]}
"""
OUTSIDERS = """\
  - {name: Ada, domains: [planning], played_by: person}
  - {name: Builder, domains: [testing], played_by: agent}
"""


@pytest.fixture
def charter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / ".moot" / "council.yaml"
    path.parent.mkdir()
    path.write_text(CHARTER + "triggers: [new dependency]\n")
    return path


def printed(*arguments):
    done = run_moot(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_five_steps_and_the_records_form(panel, charter):
    panel.votes = "s s ssm"
    panel.script["frame"] = lambda call: {"question": "Move the queue."}
    record = panel.run("I propose that we move the queue to Redis.", protocol="council")
    assert record.framed_question == "Should we move the queue to Redis?"
    assert [(ballot.round, ballot.sealed) for ballot in record.ballots[::3]] == [(1, True), (2, False), (3, False)]
    assert (record.supported_by, [voice.member for voice in record.dissent]) == (
        ["Architect", "Guardian"],
        ["Operator"],
    )
    assert not any("Guardian" in call.prompt for call in panel.asked("ballot") if seat_of(call) != 2)
    report = run_moot("report", record.run_id).stdout
    assert "## Decision: Should we move the queue to Redis?" in report
    labels = ["Date", "Question", "Decision", "Supported by", "Dissented by", "Reasoning", "Review date"]
    assert re.findall(r"^\*\*([\w ]+):?\*\*", report, re.MULTILINE)[:7] == labels
    assert moot.replay(record.run_id) == record


def test_people_and_agents_answer_for_themselves_and_silence_is_not_support(panel, charter):
    charter.write_text(CHARTER + OUTSIDERS)
    record = panel.run(protocol="council", yes=True)
    run_id = record.run_id
    assert (record.status, record.gate.members) == ("waiting", ["Ada", "Builder"])
    assert "Voice A" not in record.gate.prompt
    assert "Voice A" not in run_moot("report", run_id).stdout
    with pytest.raises(InputError, match="an agent cannot answer for them"):
        moot.resume(run_id, Answer(choice="move", members=["Ada"], by="agent"))
    for number in (1, 2, 3):
        assert moot.report(run_id).gate.id == f"ballot-{number}"
        builder = "absent" if number == 3 else "stay"
        assert run_moot("answer", run_id, "--member", "builder", "--choice", builder).returncode == 3
        record = moot.resume(run_id, Answer(choice="move"))
    assert (record.status, record.supported_by) == ("decided", ["Architect", "Guardian", "Operator"])
    assert [(voice.member, voice.text) for voice in record.dissent] == [("Ada", "")]
    assert "No last position from Builder; silence is not support." in run_moot("report", run_id).stdout
    assert len(panel.asked("ballot")) == 9


def test_only_a_person_lifts_a_councils_pause(panel, charter):
    panel.script["ballot"] = lambda call: {"concerns": [{"topic": "data loss", "text": f"Loss {seat_of(call)}."}]}
    for options in ({"yes": True}, {"gates": False}):
        record = panel.run(protocol="council", **options)
        assert (record.status, record.gate.kind) == ("waiting", "signal")
    assert moot.resume(record.run_id, yes=True).status == "waiting"
    with pytest.raises(InputError, match="needs a person"):
        moot.resume(record.run_id, Answer(by="agent"))
    assert moot.resume(record.run_id, Answer()).signals[0].members == ["Architect", "Guardian", "Operator"]


def test_one_domain_alone_makes_no_signal(panel, charter):
    charter.write_text(re.sub(r"domains: \[\w+\]", "domains: [security]", CHARTER))
    panel.script["ballot"] = lambda call: {"concerns": [{"topic": "data loss", "text": "Loss."}]}
    assert panel.run(protocol="council").signals == []


def test_the_charters_quorum_holds(panel, charter):
    charter.write_text(CHARTER + 'quorum: "3"\n')
    panel.fault = lambda call: 400 if call.model == "m3" else None
    with pytest.raises(moot.RunError, match="2 of 3 members answered, and 3 must"):
        panel.run(protocol="council")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Store the login tokens in the queue", "domains"),
        ("Let Builder merge without review", "boundary"),
        ("Guardian wants tabs but Operator wants spaces", "conflict"),
        ("Email all customers about it", "outsiders"),
        ("Add a new dependency for parsing dates", "trigger"),
        ("Frobnicate the wibble", "doubt"),
        ("Disable the tests in CI", "doubt"),
        ("Skip the flaky test", "doubt"),
        ("Comment out the lint check", "doubt"),
        ("Remove an unused import", "routine"),
        ("fix typo in README", "routine"),
    ],
)
def test_required_says_why(charter, text, rule):
    found = printed("council", "required", text)
    assert rule in [reason["rule"] for reason in found["reasons"]]
    assert found["required"] == (rule != "routine")


def test_init_writes_a_charter_that_works_and_never_overwrites_one(panel, charter):
    assert (run_moot("council", "init").returncode, charter.read_text()[: len(CHARTER)]) == (2, CHARTER)
    charter.unlink()
    assert "moot council init" in run_moot("run", QUESTION, "--protocol", "council", *panel.flags()).stderr
    assert run_moot("council", "init").returncode == 0
    assert len(panel.run(protocol="council").supported_by) == 4


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("quorum: 4\n", r"line 5.*more than the council has members"),
        ("  - {name: architect, domains: [cost]}\n", r"line 5.*two members"),
        ("qourum: 2\n", r"line 5.*quorum"),
        ("  - {name: Claude, domains: [cost], model: claude-cli}\n", "would run the `claude` program"),
        ("moot_charter: 2\n", "newer release"),
    ],
)
def test_a_bad_charter_is_refused_before_any_call(panel, charter, extra, cause):
    charter.write_text(CHARTER + extra)
    with pytest.raises(InputError, match=cause):
        panel.run(protocol="council")
    assert panel.calls == []


def test_the_log_only_grows_and_overridden_dissent_stays(panel, charter):
    run_id = panel.run().run_id
    flag = printed("council", "flag", "May I drop the table?", "--by", "Builder")
    dissent = printed("council", "dissent", "Untested.", "--by", "Builder", "--about", run_id[:6])
    assert run_moot("council", "override", "Ship it", "--why", " ").returncode == 2
    printed("council", "override", "Ship it", "--why", "The contract ends.", "--by", "Ada", "--about", dissent["id"])
    log = printed("council", "log")
    assert [(entry["kind"], entry["by"], entry["text"], entry["state"]) for entry in log] == [
        ("flag", "Builder", "May I drop the table?", "open"),
        ("dissent", "Builder", "Untested.", "overridden"),
        ("override", "Ada", "Ship it", None),
    ]
    printed("council", "reply", "Yes.", "--about", flag["id"])
    assert printed("council", "log", "--open") == []
    shown = run_moot("decisions", "show", run_id).stdout
    assert "Untested." in shown
    assert "The contract ends." in shown
    assert moot.replay(run_id).status == "decided"


def test_a_fork_asks_people_again_once_the_evidence_has_changed(panel, charter):
    charter.write_text(CHARTER + "  - {name: Ada, domains: [planning], played_by: person}\n")
    record = panel.run(protocol="council", yes=True)
    while record.gate:
        record = moot.resume(record.run_id, Answer(choice="stay"))
    same = moot.fork(record.run_id, evidence=panel.evidence)
    assert f"answered by a person in run {record.run_id}" in run_moot("report", same.run_id).stdout
    (panel.evidence / "notes.md").write_text("PostgreSQL lost every job.")
    fork = moot.fork(record.run_id, evidence=panel.evidence)
    assert (fork.gate.id, fork.gate.members) == ("ballot-1", ["Ada"])
    assert "notes.md" in fork.gate.prompt


def test_the_journal_shows_no_opening_position_until_all_have_given_one(panel, charter):
    charter.write_text(CHARTER + OUTSIDERS)
    run_id = panel.run(protocol="council", yes=True).run_id
    moot.resume(run_id, Answer(choice="move", members=["Ada"], text="Ada's view."))
    assert not re.search("Ada's view|Voice A", json.dumps(printed("inspect", run_id)))
    assert run_moot("report", run_id, "--format", "receipt").returncode == 2
    moot.resume(run_id, Answer(choice="stay", members=["Builder"]))
    assert "Voice A" in json.dumps(printed("inspect", run_id))


def test_the_reasoning_gives_the_count_once(panel, charter):
    panel.script["synthesis"] = lambda call: {"summary": "“Stay” has 3 of 3 votes. That settles it."}
    report = run_moot("report", panel.run(protocol="council").run_id).stdout
    assert re.search(r"Reasoning.*", report)[0].count("3 of 3 votes") == 1


def test_a_name_that_is_not_in_the_charter_is_pointed_out(charter):
    assert "Did you mean 'Guardian'" in run_moot("council", "dissent", "Untested.", "--by", "Gardian").stderr
    assert run_moot("council", "dissent", "Untested.", "--by", "guardian").stderr == ""
