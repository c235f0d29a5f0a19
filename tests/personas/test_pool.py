from itertools import combinations

import pytest

from moot.errors import InputError
from moot.personas.files import read_persona
from moot.personas.pool import find, load_pool, load_roster
from moot.personas.schema import Persona, words
from tests.support.personas import DELIBERATORS_PERSONA, persona_text, write

ROSTER = load_roster([])


def test_twenty_analysts_and_five_editors_are_active_and_twenty_nine_archived():
    pool = load_pool([])
    assert sum(persona.role == "analyst" for persona in pool) == 20
    editors = {persona.name for persona in pool if persona.role == "editor"}
    assert editors == {"Marx", "Hegel", "Arendt", "De Samenvatter", "Code Synthesizer"}
    assert sum(not entry.active for entry in ROSTER) == 29


def test_the_quick_reading_of_each_bundled_file_is_the_full_parsers():
    for entry in ROSTER:
        assert entry.persona == read_persona(entry.path)


def test_bundled_personas_are_short_distinct_and_never_speak_as_the_person():
    personas = [entry.persona for entry in ROSTER]
    assert len({domain for persona in personas for domain in persona.domains}) <= 22
    for persona in personas:
        instructions = persona.lens().instructions
        assert len(instructions) <= 600
        assert all(shortcut in instructions for shortcut in persona.forbidden)
        assert persona.name not in instructions
        assert Persona.model_validate_json(persona.model_dump_json()) == persona
    for one, other in combinations(personas, 2):
        ours, theirs = set(words(one.method)), set(words(other.method))
        assert len(ours & theirs) / len(ours | theirs) < 0.35, (one.name, other.name)
        assert one.name_keys().isdisjoint(other.name_keys())


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("KENT_BECK", "Kent Beck"),
        ("kentbeck", "Kent Beck"),
        ("liskov", "Barbara Liskov"),
        ("Martin Fowler", "Fowler"),
        ("arsene-lupin", "Lupin"),
        ("samenvatter", "De Samenvatter"),
    ],
)
def test_names_are_forgiving(given, name):
    assert find(load_pool([]), given).name == name


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("Sokrates", "Did you mean 'Socrates'"),
        ("ostrom", "moot personas enable elinor-ostrom"),
        ("william", "could mean Occam or Shakespeare"),
        ("", "There is no persona"),
    ],
)
def test_a_name_that_is_not_in_the_pool_gets_advice(given, advice):
    with pytest.raises(InputError, match=advice):
        find(load_pool([]), given)


def test_enabling_and_disabling():
    names = {persona.name for persona in load_pool([], enabled=["elinor-ostrom"], disabled=["jobs"])}
    assert names ^ {persona.name for persona in load_pool([])} == {"Elinor Ostrom", "Jobs"}


def test_earlier_folders_override_later_ones_and_the_bundled(tmp_path):
    write(tmp_path / "a/one.yaml", persona_text("martin fowler", method="First."))
    write(tmp_path / "b/two.YML", persona_text("Fowler", method="Second."))
    write(tmp_path / "b/occam.yaml", persona_text("The Razor"))
    pool = load_pool([tmp_path / "a", tmp_path / "b", tmp_path / "absent"])
    assert len(pool) == 25
    assert find(pool, "fowler").method == "First."
    assert find(pool, "Occam").name == "The Razor"


def test_a_changed_or_removed_file_is_noticed(tmp_path):
    path = write(tmp_path / "g.yaml", persona_text("Gardener"))
    assert find(load_pool([tmp_path]), "gardener").method == "Wait a season."
    write(path, persona_text("Gardener", method="Prune."))
    assert find(load_pool([tmp_path]), "gardener").method == "Prune."
    path.unlink()
    assert len(load_pool([tmp_path])) == 25


def test_another_programs_files_are_passed_over(tmp_path):
    write(tmp_path / "buyer.yaml", "name: Busy Buyer\nrole: analyst\ngoals: [save time]\ndomains: [retail]\n")
    write(tmp_path / "template.yaml", "{% for x in y %}\n\t: :")
    write(tmp_path / "schema.yaml", "role: analyst or editor\ndomains: list\nforbidden: list\nreasoning_style: text\n")
    (tmp_path / "image.yaml").write_bytes(bytes(range(256)))
    (tmp_path / "folder.yaml").mkdir()
    assert load_pool([tmp_path]) == load_pool([])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (persona_text("G", forbidden="[one]"), "line 7: forbidden: .*at least 2"),
        (persona_text("G", role="editr"), "line 2: .*Did you mean 'editor'"),
        (persona_text("G", gendre="male"), "line 8: .*Did you mean 'gender'"),
        (persona_text("G", domains="[open"), "not valid YAML"),
        (persona_text('"\\e[2J"'), "line 1: name: .*no control character"),
        (DELIBERATORS_PERSONA.replace("opus", "opsu"), "line 2: model: .*Did you mean 'opus'"),
    ],
)
def test_a_broken_persona_is_reported_not_passed_over(tmp_path, text, cause):
    write(tmp_path / "g.yaml", text)
    with pytest.raises(InputError, match=cause):
        load_pool([tmp_path])


def test_a_name_pasted_from_a_web_page_is_read(tmp_path):
    path = write(tmp_path / "p.yaml", persona_text("Night\xa0Porter 👩\u200d🔧"))
    assert read_persona(path).name == "Night Porter 👩\u200d🔧"


def test_two_files_of_one_name_in_one_folder_are_refused(tmp_path):
    write(tmp_path / "a.yaml", persona_text("Gardener"))
    write(tmp_path / "b.yaml", persona_text("gardener"))
    with pytest.raises(InputError, match=r"a\.yaml and .*b\.yaml both define"):
        load_pool([tmp_path])


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
def test_a_deliberators_persona_is_translated(tmp_path, encoding, line_end):
    (tmp_path / "nights.yaml").write_bytes(DELIBERATORS_PERSONA.replace("\n", line_end).encode(encoding))
    persona = find(load_pool([tmp_path]), "nights")
    assert (persona.name, persona.tier, persona.gender, persona.reviews_code) == ("Night Porter", "opus", None, True)
    assert persona.domains == ["software_operations", "staffing"]
    assert "café" in persona.focus
    assert persona.lens().instructions.splitlines() == [
        "Think like the Night Porter. Ask who is there at three in the morning.",
        "You MUST NOT guess at rotas.",
        "Forbidden: Assuming that someone is awake; Never say: it can wait.",
    ]
    assert Persona.model_validate_json(persona.model_dump_json()) == persona


@pytest.mark.parametrize(
    ("prompt", "method"),
    [
        ("Count.\nYou MUST FORMAT YOUR RESPONSE so:\nPOSITION: you MUST pick one\nRISKS: a list", "Count."),
        ("You MUST NOT guess. FORMAT YOUR RESPONSE as a list.", "You MUST NOT guess."),
        ("## Format your response\n1. View\n## FORBIDDEN\n- guessing", "## FORBIDDEN\n- guessing"),
        ("FORMAT YOUR RESPONSE as a list.", "Thinks about the quiet hours"),
    ],
)
def test_layout_instructions_are_removed_wherever_they_stand(tmp_path, prompt, method):
    text = DELIBERATORS_PERSONA.partition("system_prompt")[0] + "system_prompt: |\n  " + prompt.replace("\n", "\n  ")
    assert read_persona(write(tmp_path / "p.yaml", text)).method == method
