import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.evals.arithmetic import brier, chances_from, plurality, sign_test, total_usage, wilson_interval
from moot.record.record import Usage

OPTIONS = ["a", "b", "c"]
VOTES = st.lists(st.tuples(st.sampled_from(OPTIONS), st.none() | st.floats(0, 1)), max_size=9)


@pytest.mark.parametrize(
    ("right", "total", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))]
)
def test_wilson_interval(right, total, interval):
    assert wilson_interval(right, total) == interval


def test_sign_test():
    assert sign_test(0, 0) == sign_test(4, 4) == 1
    assert sign_test(6, 0) == sign_test(0, 6) == 2 / 64
    assert sign_test(8, 2) == 2 * (1 + 10 + 45) / 1024
    assert sign_test(1900, 100) < 1e-300


def test_brier_runs_from_perfect_to_sure_and_wrong():
    assert brier({"a": 1, "b": 0, "c": 0}, "a") == 0
    assert brier({"a": 1, "b": 0, "c": 0}, "b") == 1
    assert brier(chances_from([], ["a", "b"]), "a") == 0.25
    assert brier(chances_from([("a", 0.8)], OPTIONS), "b") == pytest.approx((0.64 + 0.81 + 0.01) / 2)


def test_count_beats_confidence_and_confidence_breaks_a_tie():
    assert plurality([("a", 1), ("b", 0.4), ("b", 0.4)]) == "b"
    assert plurality([("a", 0.6), ("b", 0.7)]) == "b"
    assert plurality([("b", 0.7), ("a", 0.7)]) == "b"
    assert plurality([]) is None


@given(VOTES, st.sampled_from(OPTIONS))
def test_any_votes_give_a_distribution_and_a_score_in_range(votes, answer):
    chances = chances_from(votes, OPTIONS)
    assert sum(chances.values()) == pytest.approx(1, abs=1e-5)
    assert 0 <= brier(chances, answer) <= 1


def test_one_unknown_price_makes_the_total_unknown():
    assert total_usage([Usage(calls=1, cost_usd=0.5), Usage(calls=2, cost_usd=0.25)]) == Usage(calls=3, cost_usd=0.75)
    assert total_usage([Usage(cost_usd=0.5), Usage(cost_usd=None)]).cost_usd is None
