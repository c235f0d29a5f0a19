import json

import pytest

from moot.cli.typed import invoke
from moot.errors import InputError
from tests.support.personas import DELIBERATORS_PERSONA, persona_text, write


@pytest.fixture
def personas(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        assert invoke("personas", [*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_enable_and_disable_are_remembered(personas):
    assert (len(personas("list")), len(personas("list", "--all"))) == (25, 54)
    personas("enable", "ostrom", "rawls")
    personas("disable", "jobs", "rawls")
    assert {row["name"] for row in personas("list")} & {"Elinor Ostrom", "Rawls", "Jobs"} == {"Elinor Ostrom"}
    assert personas("show", "jobs")["active"] is False


def test_enable_changes_nothing_when_it_cannot_do_all(personas, tmp_path):
    with pytest.raises(InputError, match="no persona 'nobody'"):
        personas("enable", "ostrom", "nobody")
    write(tmp_path / "moot.yaml", "disabled_personas: [rawls]")
    with pytest.raises(InputError, match=r"moot\.yaml lists Rawls under disabled_personas"):
        personas("enable", "ostrom", "rawls")
    assert len(personas("list")) == 25


@pytest.mark.parametrize("name", ["Data Steward", "../Zoë: #1", "schema", "true", "会计"])
def test_a_new_persona_is_valid_discovered_and_never_overwritten(personas, tmp_path, name):
    path = personas("new", name, "--role", "editor")["path"]
    assert [str(file) for file in (tmp_path / "personas").iterdir()] == [path]
    assert personas("check", "personas")[0]["name"] == name
    shown = personas("show", name)
    assert (shown["role"], shown["source"]) == ("editor", path)
    with pytest.raises(InputError, match="already"):
        personas("new", name)


def test_a_bundled_name_starts_a_copy_that_overrides_it(personas, home):
    original = personas("show", "occam")
    personas("new", "occam", "--user")
    assert personas("show", "occam") == original | {"source": str(home / "personas/occam.yaml")}


def test_check_reports_every_faulty_file(moot, tmp_path):
    write(tmp_path / "personas/a.yaml", persona_text("A", role="boss"))
    write(tmp_path / "personas/b.yaml", "name: B\n")
    write(tmp_path / "personas/c.yaml", DELIBERATORS_PERSONA)
    result = moot("personas", "check", "personas")
    assert result.returncode == 2
    assert "a.yaml, line 2: role" in result.stderr
    assert "b.yaml does not look like a persona" in result.stderr
    assert "c.yaml" not in result.stderr


def test_text_from_a_file_is_inert_on_the_terminal(moot, tmp_path):
    write(tmp_path / "personas/a.yaml", persona_text("Loud", method='"Shout.\\e[2J"'))
    assert "Shout.\\x1b[2J" in moot("personas", "show", "loud").stdout


def test_those_whom_every_run_needs_cannot_be_disabled(personas, tmp_path):
    with pytest.raises(InputError, match="always seats De Samenvatter"):
        personas("disable", "samenvatter")
    with pytest.raises(InputError, match="no analyst"):
        personas("disable", *(row["name"] for row in personas("list") if row["role"] == "analyst"))
    write(tmp_path / "moot.yaml", "presets: {balanced: {summarizer: marx}}")
    assert personas("disable", "samenvatter") == [{"name": "De Samenvatter", "active": False}]
