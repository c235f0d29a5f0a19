import random
from fractions import Fraction

import pytest

from moot.checking.arithmetic import Unreadable, read_working
from moot.checking.working import check_figures, equation_in

SOURCES = [
    "Acme costs EUR 47 per seat per month for 60 seats, fixed for three years. Migration costs EUR 12,000.",
    "The cap is EUR 130,000, and the rival costs EUR 137,480. Support is 15% extra. Each job takes 90 minutes.",
]


@pytest.mark.parametrize(
    ("claim", "working"),
    [
        ("Acme costs EUR 113,520", "60 * 47 * 36 + 12,000"),
        ("Acme costs EUR 113,520", "60x47x36+12000=113520"),
        ("Acme costs €113,520", "60 seats × €47/seat/month × 36 months + €12,000 (migration) = €113,520"),
        ("Acme costs EUR 113,520", "60 seats x EUR 47 per seat per month x 3 years + EUR 12,000"),
        ("Acme costs EUR 101,520", "60 × 47 EUR/month × 12 months × 3 years"),
        ("Acme costs EUR 113,520", "Year 1: 60 * 47 * 12 = 33,840; total: 33,840 * 3 + 12,000 = 113,520"),
        ("Acme costs EUR 113,520", "60 * 47 * 36 + 12,000 = 101,520 + 12,000 = 113,520"),
        ("Licences are EUR 101,520 and the total is EUR 113,520", "60 * 47 * 36 + 12,000"),
        ("Acme costs about EUR 114k", "60 * 47 * 36 + 12,000"),
        ("Acme costs under EUR 120,000", "60 * 47 * 36 + 12,000"),
        ("Acme does not reach EUR 130,000", "60 * 47 * 36 + 12,000 = 113,520 < 130,000"),
        ("Acme costs EUR 33,840 a year", "60 * 47 EUR/month"),
        ("The rival is 5.8% over the cap", "(137,480 - 130,000) / 130,000"),
        ("The rival is 6% over the cap", "(137,480-130,000)/EUR 130,000 * 100 ≈ 5.75%"),
        ("The rival is EUR 7,480, or 5.75%, over", "(137,480 − 130,000) ÷ 130,000"),
        ("The cap is EUR 7,480 lower", "130,000 - 137,480"),
        ("With support, migration is EUR 13,800", "12,000 + 15%"),
        ("With support, migration is EUR 13,800", "12,000 * 1.15"),
        ("Support is EUR 1,800", "15% of 12,000"),
        ("It grows to EUR 15,870", "12,000 * (1 + 15%)^2"),
        ("The gap buys 4 seats", "floor((137,480 - 130,000) / (47 * 36))"),
        ("The gap buys 4 seats", "(137,480 - 130,000) / (47 * 36)"),
        ("60 jobs take 90 hours", "60 * 90 minutes"),
    ],
)
def test_workings_as_models_write_them_hold(claim, working):
    check = check_figures(claim, working, SOURCES)
    assert (check.holds, check.unreadable) == (True, ""), check


@pytest.mark.parametrize(
    ("claim", "working", "right"),
    [
        ("Acme costs EUR 131,520", "60 * 47 * 36 + 12,000", "113,520, not EUR 131,520"),
        ("Acme costs EUR 113,250", "60 * 47 * 36 + 12,000 = 113,250", "113,520, not 113,250"),
        ("Acme costs EUR 113,520", "60 * 47 * 12 = 38,840; 33,840 * 3 + 12,000", "33,840, not 38,840"),
        ("Acme costs EUR 8,460", "60 seats x EUR 47/month x 3 years", "101,520, not EUR 8,460"),
        ("Acme costs under EUR 110,000", "60 * 47 * 36 + 12,000", "113,520, not EUR 110,000"),
        ("The rival is 7.5% over the cap", "(137,480 - 130,000) / 130,000", "5.75%, not 7.5%"),
    ],
)
def test_wrong_arithmetic_gives_the_right_value(claim, working, right):
    assert check_figures(claim, working, SOURCES).wrong == f"the working gives {right}"


def test_an_operand_that_no_source_gives_is_named():
    check = check_figures("Acme costs EUR 88,560", "60 * 41 * 36", SOURCES)
    assert ([each.text for each in check.unfound], check.holds) == (["41"], False)


def test_no_sum_is_searched_for():
    assert [each.text for each in check_figures("They come to EUR 142,000", "", SOURCES).missing] == ["EUR 142,000"]


def test_the_working_is_shown_with_its_result():
    assert check_figures("It is EUR 2,820", "60 * 47", SOURCES).working == "60 * 47 = 2,820"
    assert equation_in("So 25,200 + 5,000 = EUR 30,200, in all.") == "25,200 + 5,000 = EUR 30,200"


@pytest.mark.parametrize(
    "working",
    [
        "1 / 0",
        "9 ^ 9 ^ 9 ^ 9",
        "(" * 500 + "1",
        "1 +",
        "60 47",
        "see above",
        "1 + " * 900,
        "(0 - 8) ^ 0.5",
        "abs(1, 2)",
    ],
)
def test_what_is_no_arithmetic_is_refused(working):
    with pytest.raises(Unreadable):
        read_working(working)


def test_random_expressions_come_to_their_value():
    rng = random.Random(1)

    def expression(depth):
        if not depth:
            number = rng.randint(1, 99_999)
            return rng.choice(["{:,}", "{}", "€{:,}", "{:,} seats"]).format(number), Fraction(number)
        (left, one), (right, other) = expression(rng.randrange(depth)), expression(depth - 1)
        results = {"+": one + other, "-": one - other, "x": one * other, "*": one * other, "/": one / (other or 1)}
        operator = rng.choice(list(results)[: 5 if other else 4])
        return f"({left} {operator} {right})", results[operator]

    for _ in range(200):
        text, value = expression(3)
        assert read_working(text)[0][0].value.plain == value, text


@pytest.mark.parametrize(
    ("claim", "source", "holds"),
    [
        ("That leaves £0.45m.", "We have £2.40m, and it costs £1.95m.", True),
        ("That leaves £450,000.", "We have £2.40m, and it costs £1.95m.", True),
        ("That leaves £0.55m.", "We have £2.40m, and it costs £1.95m.", False),
        ("That leaves £0.45m.", "We have £2.40, and it costs £1.95.", False),
    ],
)
def test_a_working_may_count_in_the_millions_of_its_sources(claim, source, holds):
    assert check_figures(claim, "2.40 - 1.95", [source]).holds == holds


@pytest.mark.parametrize(
    ("claim", "working", "source"),
    [
        ("The yearly cost is £6m.", "500 * 12", "Rent is £500 a month. The deposit is £12,000."),
        ("The total is £7m.", "2 + 5", "A costs £2m and B costs £5k."),
        ("The ratio is 2 million.", "2.4 / 1.2", "A costs £2.4m and B costs £1.2m."),
    ],
)
def test_only_a_sum_whose_terms_share_a_scale_takes_it(claim, working, source):
    assert not check_figures(claim, working, [source]).holds
