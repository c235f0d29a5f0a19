from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.errors import InputError
from moot.personas.pool import find, load_pool
from moot.personas.selection import select_analysts, select_editors
from moot.protocols.presets import BUNDLED_PRESETS

POOL = load_pool([])
ANALYSTS = [persona for persona in POOL if persona.role == "analyst"]
domain_lists = st.lists(st.sampled_from(sorted({d for persona in POOL for d in persona.domains})), max_size=4)


def names(picks):
    return [pick.persona.name for pick in picks]


def balanced(personas):
    genders = [persona.gender for persona in personas if persona.gender]
    fewer = min(genders.count("female"), genders.count("male"))
    return fewer * 10 >= len(genders) * 4 or (len(genders), fewer) in ((1, 0), (3, 1))


def like(name, **changes):
    return find(POOL, "Occam").model_copy(update={"name": name, "aliases": [], "gender": None, **changes})


@given(domain_lists, st.integers(1, 17), st.booleans())
def test_every_team_from_the_bundled_pool_is_balanced(domains, size, code):
    picks = select_analysts(POOL, size, domains=domains, code=code)
    assert len(set(names(picks))) == size
    assert balanced(pick.persona for pick in picks)
    assert picks == select_analysts(POOL, size, domains=domains, code=code)


@given(
    st.lists(st.sampled_from(["female", "male", None]), min_size=1, max_size=9), st.integers(1, 9), st.integers(0, 3)
)
def test_a_team_is_balanced_whenever_any_team_could_be(genders, size, fixed):
    pool = [like(f"P{number}", gender=gender) for number, gender in enumerate(genders)]
    seated, free = pool[:fixed], pool[fixed:]
    team = [pick.persona for pick in select_analysts(pool, size, domains=[], fixed=[p.name for p in seated])]
    assert team[: len(seated)] == seated
    assert len(team) == max(len(seated), min(size, len(pool)))
    assert balanced(team) == any(balanced([*seated, *rest]) for rest in combinations(free, len(team) - len(seated)))


@given(domain_lists, st.sampled_from(list(BUNDLED_PRESETS.values())), st.booleans())
def test_the_whole_team_of_a_preset_is_balanced_and_ends_with_the_summarizer(domains, preset, code):
    analysts = [pick.persona for pick in select_analysts(POOL, preset.analysts, domains=domains, code=code)]
    editors = select_editors(POOL, preset.editors, domains=domains, code=code, analysts=analysts)
    assert len(set(names(editors))) == preset.editors
    assert names(editors)[-1] == "De Samenvatter"
    assert ("Code Synthesizer" in names(editors)) == (code and preset.editors > 1)
    assert balanced([*analysts, *(pick.persona for pick in editors)])


def test_seats_follow_the_domains_and_say_so():
    picks = select_analysts(POOL, 3, domains=["security", "health", "performance"])
    assert names(picks) == ["Schneier", "Virginia Apgar", "Linus"]
    assert picks[0].reason == "Covers security; adds adversarial reasoning."


def test_a_compound_domain_matches_its_words():
    pool = [like("Other"), like("Architect", domains=["software_architecture"])]
    assert names(select_analysts(pool, 1, domains=["Architecture"])) == ["Architect"]


def test_among_equals_a_different_style_wins():
    pool = [like("First"), like("Twin"), like("Different", reasoning_style="narrative")]
    assert names(select_analysts(pool, 2, domains=["finance"])) == ["First", "Different"]


def test_code_brings_in_reviewers_whatever_the_domains():
    assert all(pick.persona.reviews_code for pick in select_analysts(POOL, 5, domains=["people", "health"], code=True))


def test_the_free_seats_make_up_for_the_fixed():
    picks = select_analysts(POOL, 5, domains=["security"], fixed=["jobs", "taleb", "Steve Jobs", "linus"])
    assert names(picks)[:3] == ["Jobs", "Taleb", "Linus"]
    assert [pick.persona.gender for pick in picks[3:]] == ["female", "female"]
    assert "keeps the team balanced" in picks[3].reason


def test_the_summarizer_goes_last_even_when_named_first():
    assert names(select_editors(POOL, 1, domains=[], fixed=["samenvatter", "marx"])) == ["Marx", "De Samenvatter"]
    assert names(select_editors(POOL, 2, domains=["ethics"], summarizer="hegel")) == ["Arendt", "Hegel"]


def test_a_seat_that_cannot_be_filled_is_explained():
    with pytest.raises(InputError, match="Marx is an editor"):
        select_analysts(POOL, 3, domains=[], fixed=["marx"])
    with pytest.raises(InputError, match="No analyst is active"):
        select_analysts([], 3, domains=[])
    with pytest.raises(InputError, match="moot personas enable de-samenvatter"):
        select_editors(ANALYSTS, 1, domains=[])
