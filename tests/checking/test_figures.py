import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.checking.figures import figures, in_figures_of, unheld_figures


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("1.8k jobs/s", "1,800 jobs per second"),
        ("1800 jobs", "1\u202f800 jobs"),
        ("50 000 jobs", "50,000 jobs"),
        ("1.5 s", "1,5 s"),
        ("2 s", "2000 ms"),
        ("a 90-minute outage", "1.5 hours"),
        ("forty percent", "40%"),
        ("three hundred and twelve jobs", "312 jobs"),
        ("twenty-five nodes", "25 nodes"),
        ("a dozen nodes", "12 nodes"),
        ("$1.2M", "1,200,000 dollars"),
        ("$5m", "USD 5 million"),
        ("5m users", "5 million users"),
        ("1.5 million rows", "1.5e6 rows"),
        ("1 TB", "1000GB"),
        ("$14,400 a year", "$1,200 per month"),
        ("40 ms", "between 40 and 60 ms"),
        ("2 million users", "2 to 3 million users"),
        ("40 ms", "backend: Redis; latency (ms): 40"),
        ("2 s", "p99_ms: 2000"),
        ("$640", "Hosting cost per month: 640"),
        ("6 hours", "| Maintenance hours per month | 6 | 4 |"),
        ("14 March 2024", "2024-03-14"),
        ("2024-03-14", "March 14th, 2024"),
        ("3 attempts", "the third attempt"),
        ("0 jobs", "no jobs were lost"),
        ("2x", "traffic doubled"),
        ("60 minutes", "an hour"),
        ("version 7.2.4", "Redis 7.2.4."),
        ("Redis 7.2", "Redis v7.2"),
        ("**312** jobs", "312 jobs"),
        ("$640 a month", "Item: Hosting cost per month; PostgreSQL: $180; Redis: $640"),
        ("$640 a year", "Cost per month: $50; Licence: $640"),
        ("$5 million", "Revenue ($m): 5"),
        ("£117,000", "Capital (£000): 117"),
        ("£95,000", "I offer 95k, and three days at home."),
        ("trade brings 1.9 million", "Sales are 5.6 million: web 3.7, trade 1.9."),
        ("£1.9m", "Sales are £5.6 million: web 3.7, trade 1.9."),
        ("$117,000", "Capital, $'000s: 117"),
        ("£117", "Price per 1,000 (£): 117"),
        ("36 jobs", "done_by: Ruth; rows: 36\nday: Fri; rows: 9"),
        ("36 days", "Notice: 36\ndays, in writing."),
        ("£300", "Item: Setup; Days: 4; Amount: 300"),
        ("30 idle minutes", "inactivity lasting 30 minutes or longer"),
        ("5 days", "5 working days"),
        ("£300 a month", "| Support | 300 a month |"),
        ("$5M in 2024", "Item: Revenue (in millions); Year: 2024; Amount: $5"),
        ("5 metres", "Length (m): 5 m"),
        ("€1,640.50", "Kosten: 1.640,50 €"),
        ("€1,640,000.50", "1.640.000,50 €"),
        ("€1,640.50", "1 640,50 €"),
        ("a million jobs", "10^6 jobs"),
        ("0.0025", "2.5 × 10^-3"),
        ("312 jobs", "312^1 jobs"),
        ("from EUR 35 to 62 after a year", "EUR 35, then EUR 62"),
    ],
)
def test_the_same_quantity_is_held(claim, source):
    assert figures(claim)
    assert unheld_figures(claim, ["nothing here", source]) == []


@pytest.mark.parametrize(
    ("claim", "source", "unheld"),
    [
        ("50,000 jobs/s", "1,800 jobs/s", "50,000"),
        ("50000qps", "1,800 qps", "50000"),
        ("800 jobs", "1,800 jobs", "800"),
        ("40%", "40 ms", "40%"),
        ("40%", "40 jobs", "40%"),
        ("40 jobs", "40% of jobs", "40"),
        ("40%", "latency (ms): 40", "40%"),
        ("2 s", "2 ms", "2 s"),
        ("30 idle minutes", "30 hours", "30"),
        ("5 MB", "5 Mb", "5 MB"),
        ("1 GB", "1 GiB", "1 GB"),
        ("$5", "€5", "$5"),
        ("£4", "Item: Setup; Days: 4; Amount: 300", "£4"),
        ("£300", "Item: Setup; Amount (EUR): 300", "£300"),
        ("£300", "Item: Setup; Size: 300 seats", "£300"),
        ("$5 million", "$5", "$5 million"),
        ("1,800 jobs a minute", "1,800 jobs/s", "1,800"),
        ("$640 per year", "$640 a month", "$640"),
        ("5 °C", "-5 °C", "5 °C"),
        ("5 percentage points", "5%", "5 percentage points"),
        ("nine jobs", "seven jobs", "nine"),
        ("one million jobs", "one job", "one million"),
        ("99 jobs", "p99 is high", "99"),
        ("7.2.4", "7.2.5", "7.2.4"),
        ("312 Redis jobs", "312% more", "312"),
        ("$640 a year", "Item: Hosting cost per month; PostgreSQL: $180; Redis: $640", "$640"),
        ("$640 a year", "| Monthly cost | 180 | 640 |", "$640"),
        ("$5", "Revenue ($ millions): 5", "$5"),
        ("£117", "Capital (£000): 117", "£117"),
        ("45,000", "Account: 000; Revenue: 45", "45,000"),
        ("£4.5 million", "Sales: £5.6 million\nRating: 4.5", "£4.5 million"),
        ("£3 million", "Sales are £5.6 million, and the stores number 3.", "£3 million"),
        ("4.1 million", "Sales are 5.6 million. Our rating is 4.1.", "4.1 million"),
        ("€1.64", "1.640,50 €", "€1.64"),
        ("6 jobs", "10^6 jobs", "6"),
        ("It lost one job", "It lost 312 jobs", "one"),
    ],
)
def test_another_quantity_is_not(claim, source, unheld):
    assert [figure.text for figure in unheld_figures(claim, [source])] == [unheld]


@pytest.mark.parametrize(
    "text",
    [
        "p99 on S3 with OAuth2, 2FA and k8s",
        "see C2.1 and C10.12 in p3fa2c01 and p1234567",
        "commit 3fa2c01, GPT-4, SHA-256, utf-8, v1.2",
        "no one is often done; someone attends",
        "1. First\n2) Second\n(3) Third\n**4.** Fourth",
        "a design of the 1990s",
    ],
)
def test_names_are_not_figures(text):
    assert figures(text) == []


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("One reason is cost", "It lost 312 jobs"),
        ("One node failed", "Of 3 nodes, a node failed"),
        ("It lost twenty-one jobs", "It lost 21 jobs"),
    ],
)
def test_one_is_no_figure_unless_the_source_counts_that_thing_otherwise(claim, source):
    assert unheld_figures(claim, [source]) == []


def test_a_claim_is_respelled_as_its_source_spells_it():
    assert in_figures_of("1,800 jobs in 2000 ms", "1.8k jobs in 2 s, 7 lost") == "1,800 jobs in 2000 ms, 7 lost"


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_two_counts_match_only_when_equal(claimed, given_):
    assert bool(unheld_figures(f"{claimed} jobs", [f"{given_:,} jobs"])) == (claimed != given_)


@given(
    st.lists(st.sampled_from([*"019.,-e$%/ \nkm٣²ſİ", "ms", "two", "10^", ": ", "ſix", " to ", " million", "000"])).map(
        "".join
    )
)
def test_every_text_holds_its_own_figures(text):
    assert all(text[slice(*figure.span)] == figure.text for figure in figures(text))
    assert unheld_figures(text, [text]) == []


@pytest.mark.parametrize(
    ("claim", "source", "held"),
    [
        ("A case holds 24 cans.", "pack: 24x440ml", True),
        ("A case holds 12 cans.", "pack: 24x440ml", False),
        ("The hall is 55 m long.", "Main hall, 55 x 33 m", True),
        ("The hall is 55 metres long.", "Main hall, 55 × 33 metres", True),
        ("It is 24 cans.", "It is 24x faster.", False),
        ("It saves £170,482.", "Item; Value\n3-year saving; 170482", True),
        ("It saves £170,482.", "Output a year was 170482.", False),
    ],
)
def test_a_pack_size_and_a_cell_without_a_header_give_their_figures(claim, source, held):
    assert (unheld_figures(claim, [source]) == []) == held
