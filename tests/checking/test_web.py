import pytest

from moot.errors import InputError, MootError
from moot.evidence.web import verify_results
from moot.models.ports import ModelError
from moot.record.evidence import Passage
from tests.support.judges import FixedJudge

pytestmark = pytest.mark.anyio

TEXT = "The Redis trial lost 312 jobs during the March failover."
REWORDED = "In a failover in March, 312 jobs were lost by Redis."
PAGES = {"https://a.example/": ["Welcome.", TEXT, "Much else. " * 100, "Nobody was hurt."]}


def result(address="https://a.example/", text=TEXT):
    return Passage.at(address, "web", text)


async def fetch(address):
    if address not in PAGES:
        raise MootError("404")
    return [Passage.at(address, "line 1", text) for text in PAGES[address]]


async def failures(method, *results, judge=None):
    return [each.failed_verification for each in await verify_results(results, method, fetch=fetch, judge=judge)]


async def test_fetch_looks_for_the_text_on_the_page():
    assert await failures(
        "fetch",
        result(text=f"{TEXT} ... Nobody was hurt."),
        result(text=TEXT.replace("312", "12")),
        result("https://b.example/"),
    ) == ["", "its text is not on the page", "the page could not be fetched: 404"]


async def test_a_model_checks_the_text_against_the_page():
    judge = FixedJudge()
    assert await failures("model", result(text=REWORDED), result(text="Redis lost 12 jobs."), judge=judge) == [
        "",
        "the page does not bear it out",
    ]
    assert [case.evidence for case in judge.calls[0]] == [[TEXT]]


@pytest.mark.parametrize("outcome", ["unsupported", ModelError("server", "down")])
async def test_results_stay_failed_even_if_all_fail(outcome):
    assert all(await failures("model", result(), result(text=REWORDED), judge=FixedJudge(outcome)))


async def test_an_earlier_failure_is_kept():
    assert await failures("fetch", result().model_copy(update={"failed_verification": "earlier"})) == ["earlier"]


@pytest.mark.parametrize(
    ("first", "second", "text", "confirmed"),
    [
        ("a.example", "b.example", REWORDED, True),
        ("a.co.uk", "b.co.uk", REWORDED, True),
        ("www.a.co.uk", "blog.a.co.uk:8443", REWORDED, False),
        ("a.example", "news.A.example", REWORDED, False),
        ("a.example", "b.example", f"Reposted: {TEXT.upper()} Read more.", False),
        ("a.example", "b.example", REWORDED.replace("312", "12"), False),
        ("a.example", "b.example", "Our canteen served 312 bowls of soup.", False),
    ],
)
async def test_cross_reference_needs_another_site_in_its_own_words(first, second, text, confirmed):
    found = await failures("cross-reference", result(f"https://{first}/"), result(f"https://{second}/", text))
    assert [not failure for failure in found] == [confirmed] * 2


async def test_the_model_method_needs_a_judge():
    with pytest.raises(InputError):
        await failures("model", result())
