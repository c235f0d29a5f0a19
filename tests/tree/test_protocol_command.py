import json
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from moot.protocols.editors import SCHEMA_FILE, protocol_schema
from moot.protocols.loader import bundled_names, load_protocol
from tests.support.in_process import run_moot
from tests.support.panel import QUESTION
from tests.tree.scripted import EXAMPLES, KEEP_TWO

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize("name", bundled_names())
def test_what_is_shown_can_be_saved_and_is_the_same_protocol(name, saved):
    assert name in run_moot("protocol", "list").stdout
    assert load_protocol(str(saved(run_moot("protocol", "show", name).stdout))) == load_protocol(name)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (KEEP_TWO.replace("keep_k", "keepk"), ["line 11", "keep_k"]),
        (KEEP_TWO.replace("at_step_id: plan", "at_step_id: paln"), ["line 6", "Did you mean"]),
        (KEEP_TWO.replace("RESEARCH", "RESERCH"), ["line 9", "RESEARCH"]),
        (KEEP_TWO.replace("max_children: 3", "max_children: 3000"), ["line 6", "12"]),
        (KEEP_TWO.replace("max_depth: 1", "max_depth: 99"), ["line 3", "5"]),
        ("name: x\nsteps:\n  - {ask: frame}\n  - {gate: scope, when: 'scroe > 1'}\n", ["line 4", "score"]),
        ("name: x\nsteps:\n  - {ask: frame, when: '__import__(1)'}\n", ["line 3", "may only use"]),
        ("name: x\nsteps:\n  - {ask: frame\n", ["line"]),
        (BOMB + KEEP_TWO, ["alias"]),
    ],
    ids=["key", "step", "task", "breadth", "depth", "metric", "code", "syntax", "aliases"],
)
def test_a_bad_file_is_refused_with_its_line_before_any_call(panel, saved, text, told):
    for command in (["protocol", "check"], ["run", QUESTION, *panel.flags(), "--protocol"]):
        done = run_moot(*command, saved(text))
        assert done.returncode == 2
        assert all(words in done.stderr + done.stdout for words in told), done.stderr
    assert panel.calls == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_file_loads_the_same_however_it_was_saved(saved, encoding):
    path = Path(saved(KEEP_TWO))
    clean = load_protocol(str(path))
    path.write_bytes(f"# Café\n\n{KEEP_TWO}".replace("\n", "\r\n").encode(encoding))
    assert load_protocol(str(path)) == clean


def test_the_shipped_schema_is_current_and_tells_good_from_bad():
    schema = json.loads(SCHEMA_FILE.read_text(encoding="utf-8"))
    assert schema == protocol_schema(), "run: python -m moot.protocols.editors"
    validator = jsonschema.Draft202012Validator(schema)
    for path in [*EXAMPLES.glob("protocols/*.yaml"), *SCHEMA_FILE.parent.glob("bundled/*.yaml")]:
        validator.validate(YAML(typ="safe").load(path))
    assert not validator.is_valid(YAML(typ="safe").load(KEEP_TWO.replace("keep_k", "keepk")))
    assert not validator.is_valid({"name": "x", "steps": [{"ask": "frame", "gate": "scope"}]})
