import pytest

from moot.checking.advice import failures, read_advice
from moot.checking.judges import Judgement
from moot.checking.marks import mark_advice
from moot.checking.sources import ASKER, asker_passage, cite
from moot.record.evidence import Claim, Passage

OFFER = Passage.at("offer.md", "line 1", "Acme's van costs EUR 31,400. Its range is 290 km. Delivery takes 14 weeks.")
PASSAGES = {OFFER.id: OFFER, ASKER: asker_passage(["Which van should we buy for at most EUR 35,000?"])}
CLAIMS = {
    key: Claim(id=key, text=text, kind="fact", author="Ada", status=status, reason="so judged", citations=citations)
    for key, text, status, citations in [
        ("C1.1", "Acme's van costs EUR 31,400.", "supported", [cite(OFFER, (0, 28))]),
        ("C1.2", "Bolt's van costs EUR 36,900.", "supported", []),
        ("C2.1", "Bolt includes free servicing for life.", "unsupported", []),
    ]
}


def failed(text, judgements=None):
    return failures(read_advice(text, CLAIMS, PASSAGES, ["The vote was 13 to 17."]), judgements or {})


@pytest.mark.parametrize(
    "text",
    [
        "**Buy from Acme.** It costs €31,400 [C1.1], within your €35,000.",
        "Acme is €5,500 cheaper [C1.1, C1.2], or about 15%.",
        "It costs about €31,000. [C1.1]",
        "Its range is 290 km, and the vote was 13 to 17.",
        "1. **By 15 January:** ask Bolt for 8% off.\n2. Run a 90-day trial for two quarters with 25 drivers.",
        "## The first 30 days\n\n**Days 31 to 90**\n\nAt 15,000 km a year, charging is €900.",
        "In euros it is 31,400 before extras.",
        "Winter may cut the range to 200 km [C1.1].",
        "One member's claim that Bolt includes free servicing for life failed its check [C2.1].",
        "| | Acme | Bolt |\n|---|---|---|\n| Price | **€31,400** [C1.1] | €36,900 [C1.2] |",
        "| | Acme |\n|---|---|\n| Van | -€31,400 [C1.1] |\n| Rounded | −€31k [C1.1] |\n| In euros | -31,400 |",
        "```\nlimit = 4096\n```",
        "Wir empfehlen, die Fahrzeuge für 90 Tage zu testen.",
    ],
)
def test_sound_advice_gets_no_mark(text):
    assert failed(text) == []


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        ("Acme's van costs **€34,100** [C1.1].", "the source gives EUR 31,400, not €34,100"),
        ("Acme is €6,500 cheaper. [C1.1, C1.2]", "nothing bears out €6,500"),
        ("Acme has 4,000 customers.", "nothing bears out 4,000"),
        ("Bolt includes free servicing for life [C2.1].", "it repeats C2.1: so judged"),
        ("The gap is 36,900 - 31,400 = 4,500.", "the working gives 5,500, not 4,500"),
    ],
)
def test_what_is_shown_wrong_is_marked_and_nothing_else(wrong, reason):
    text = f"## Why\n\n- The range is 290 km. {wrong} So buy it.\n- Delivery takes 14 weeks.\n"
    [claim] = failed(text)
    assert (claim.text, claim.reason, claim.failed) == (wrong, reason, True)
    assert mark_advice(text, [claim]) == text.replace(wrong, f"{wrong} [failed check: {reason}]")


def test_a_row_is_read_under_its_header_and_marked_within_its_last_cell():
    text = "| | Acme | Bolt |\n|---|---|---|\n| Price | €36,900 | €31,400 |\n\nDone."
    [statement] = read_advice(text, CLAIMS, PASSAGES, [])
    assert statement.case.claim == "Price; Acme: €36,900; Bolt: €31,400"
    swapped = Judgement(status="contradicted", confidence=1, reason="The prices are | *swapped*.", by_model=True)
    marked = mark_advice(text, failures([statement], {0: swapped}))
    assert marked.splitlines()[2] == r"| Price | €36,900 | €31,400 [failed check: The prices are \| \*swapped\*] |"


@pytest.mark.parametrize(("working", "count"), [("31,400 * 12", 0), ("31,400 * 10", 1), ("", 1)])
def test_a_model_clears_a_figure_only_with_a_working_that_comes_to_it(working, count):
    judgement = Judgement(status="supported", confidence=1, reason="", working=working, by_model=True)
    assert len(failed("A dozen cost €376,800 [C1.1].", {0: judgement})) == count


def test_a_statement_is_read_under_its_heading():
    text = "Buy it.\n\n## What would change this\n\n- Wait.\n- Hope.\n- Pray.\n- Bolt drops to €30,000."
    [statement] = read_advice(text, CLAIMS, PASSAGES, [])
    assert statement.case.note == "it stands under the heading: What would change this; it follows: Hope. Pray."


@pytest.mark.parametrize("lead", ["Switch if:", "**What would change this.**", "- Switch if any of these happens:"])
def test_a_condition_is_read_under_its_lead_in_and_is_no_fact(lead):
    items = "".join(f"  - {item}\n" for item in ("Rain.", "Hail.", "Snow.", "Acme's van costs €38,200 [C1.1]."))
    [statement] = read_advice(f"{lead}\n{items}", CLAIMS, PASSAGES, [])
    assert f"it is an item of the list: {lead.strip('-* ')}" in statement.case.note
    assert failures([statement], {}) == []
    assert len(failed(f"{lead}\n{items}\nThe facts:\n\n- Acme's van costs €39,900 [C1.1].")) == 1


@pytest.mark.parametrize(("figure", "count"), [("47", 0), ("48", 1)])
def test_a_supported_sentence_may_take_its_figure_from_any_passage(figure, count):
    notes = [Passage.at("fleet.md", "line 1", "47 depots.")]
    notes += [
        Passage.at("manual.md", f"line {n}", f"Charging means cabling at most sites, type {'x' * n}.")
        for n in range(1, 20)
    ]
    passages = PASSAGES | {each.id: each for each in notes}
    statements = read_advice(f"Charging means cabling at {figure} sites.", CLAIMS, passages, [])
    judgement = Judgement(status="supported", confidence=1, reason="", by_model=True)
    assert len(failures(statements, {0: judgement})) == count


@pytest.mark.parametrize(
    "text",
    [
        "**1.** Call Acme.\n\n**2. Sign the deal.**\n\n### 3. Review\n\n(4) Tell the drivers.",
        "1. By 15 January, ask Bolt for a quote.\n2. **Week 2:** sign it.\n3. In March 2027, review the deal.",
        "| # | Step | When |\n|---|---|---|\n| 1 | Call Acme | 15 January |",
        "Switch if:\n\n- Acme closes its workshop.",
    ],
)
def test_steps_and_their_numbers_are_not_put_to_the_checker(text):
    assert read_advice(text, CLAIMS, PASSAGES, []) == []


@pytest.mark.parametrize(
    "text",
    [
        "Acme delivers from stock.",
        "Buy the van, because delivery is immediate.",
        "Sign by 15 January: delivery starts in February.",
    ],
)
def test_a_fact_with_no_reference_or_amount_is_checked(text):
    denied = Judgement(status="contradicted", confidence=1, reason="It takes 14 weeks.", by_model=True)
    assert [claim.text for claim in failed(text, {0: denied})] == [text]
    assert failed(text, {0: denied.model_copy(update={"status": "unsupported"})}) == []


@pytest.mark.parametrize(
    ("corner", "name", "claim"),
    [
        ("Costs in EUR", "Range", "Range; Acme: 290"),
        ("Costs (€k)", "Van", "Costs (€k): Van; Acme: 290"),
        ("Year", "2027", "Year: 2027; Acme: 290"),
    ],
)
def test_the_first_header_labels_a_row_only_where_its_figures_need_that(corner, name, claim):
    [statement] = read_advice(f"| {corner} | Acme |\n|---|---|\n| {name} | 290 |", CLAIMS, PASSAGES, [])
    assert (statement.case.claim, corner in statement.case.note) == (claim, True)


def test_excerpts_that_overlap_are_sent_as_one():
    statements = read_advice("The van costs €31,400 [C1.1]. Delivery takes 14 weeks.", CLAIMS, PASSAGES, [])
    assert {text for each in statements for text in each.case.evidence if "290 km" in text} == {OFFER.text}


def test_a_statement_that_was_taken_back_comes_with_its_correction():
    mails = [
        Passage.at("mail.mbox", date, text, "Servicing", "Acme", date)
        for date, text in [
            ("2026-03-01", "Winter tyres come free. Winter tyres are fitted free as well."),
            ("2026-03-04", "I misspoke. We do bill for tyres."),
        ]
    ]
    [statement] = read_advice("Winter tyres are not free.", {}, {each.id: each for each in mails}, [])
    assert any("We do bill" in text for text in statement.case.evidence)


@pytest.mark.parametrize(
    ("bound", "count"), [("never topped $33", 0), ("no month above $33", 0), ("no month above $35", 1)]
)
def test_a_denied_bound_may_round_the_highest_figure(bound, count):
    claim = CLAIMS["C1.2"].model_copy(update={"text": "Regional timber prices never exceeded $32.99."})
    statements = read_advice(f"Regional timber prices: {bound}.", {claim.id: claim}, {}, [])
    assert len(failures(statements, {})) == count


@pytest.mark.parametrize(("text", "repeats"), [("Staff make 30 logins.", False), ("It has 30 depots.", True)])
def test_a_small_count_repeats_a_failed_claim_only_on_its_subject(text, repeats):
    claim = CLAIMS["C2.1"].model_copy(update={"text": "Bolt runs 30 depots near Kiel."})
    [statement] = read_advice(text, {claim.id: claim}, {}, [])
    assert ("repeats" in statement.case.note) == repeats


@pytest.mark.parametrize("scale", ["£000", "£'000, 2027–31", "GBP 000s", "£k"])
def test_a_table_in_thousands_is_read_at_its_scale(scale):
    totals = ["The van's total is GBP 627,943.", "The lorry's total is GBP 713,651."]
    claims = {
        f"C{n}": Claim(id=f"C{n}", text=text, kind="fact", author="Ada", status="supported")
        for n, text in enumerate(totals, 1)
    }

    def faults(cells):
        table = f"| {scale} | Van | Lorry |\n|---|---|---|\n| **Total** | {cells} |"
        return [each.reason for each in failures(read_advice(table, claims, PASSAGES, []), {})]

    assert faults("**628** | 714") == []
    assert faults("**658** | 714") == ["nothing bears out 658"]
