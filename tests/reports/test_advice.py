"""Records with advice and a decision table."""

import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moot.decisions.decision import Lineage, Listing, Resolution
from moot.mcp.results import result_of
from moot.record.evidence import Reading, SkippedFile
from moot.reports.blocks import Outline, Prose, Section
from moot.reports.footnotes import Footnotes
from moot.reports.html.markup import prose
from moot.reports.markdown import draw_blocks
from moot.reports.render import render
from moot.reports.screen import Screen
from moot.reports.terminal import closing_note, print_record
from tests.support.helpdesk_table import ADVICE, DISSENT, advised, table

FORMATS = ["text", "md", "adr", "html"]


@pytest.fixture
def printed(capsys):
    def printed(record):
        print_record(record)
        return capsys.readouterr().out

    return printed


def test_a_run_prints_the_answer_and_no_trail(printed):
    screen = printed(advised())
    assert screen.splitlines()[0] == "  **Sign with Ticketo, at EUR 117,120 over three years [1].**"
    assert "\n  ## Why\n" in screen
    assert "| Three-year cost | **117,120**           | 137,480     | 88,240 " in screen
    titles = re.findall(r"^\S.*", screen, re.MULTILINE)[:-1]
    assert titles == ["Dissent", "Failed claims", "Sources"]
    assert not re.search(r"C\d\.\d|rated", screen)
    for needed in (
        "A member of the panel: prefers",
        DISSENT.replace("C1.11", "3"),
        "The offer says that it rises to EUR 62.",
        "Run: 3f2a9c41d07b",
    ):
        assert screen.count(needed) == 1


def test_advice_without_a_table_gets_the_working_of_its_totals(printed):
    screen = printed(
        advised(advice="**Sign with Ticketo**, at EUR 117,120. Deskly costs 137,480, and Helpwise is out.")
    )
    assert screen.count("EUR 117,120 = 47 × 60 × 36 + 12,000 + 1,200 × 3") == 1
    assert screen.count("Breaks “At most EUR 130,000”: 137,480 > 130,000") == 1
    assert "88,240" not in screen


@pytest.mark.parametrize("format", ["text", "md", "html"])
def test_the_trail_has_all_that_members_said(format):
    report = render(advised(), format)
    for needed in ("soft", "A signed price.", "Stay on Zendesk", "best case.", "47 * 60 * 36", "outside knowledge"):
        assert needed in report
    assert "Shown to the members" in report


@pytest.mark.parametrize("format", FORMATS)
def test_the_table_is_in_every_format(format):
    report = render(advised(), format)
    for needed in ("39 × 60 × 36 + 4,000", "EUR 137,480", "Backups are in Virginia", "drops by EUR 7,480"):
        assert needed in report
    assert "no single claim" not in report


def test_an_agent_gets_the_advice_and_the_table():
    result = result_of(advised())
    assert "over three years [1]" in result.advice
    assert result.sources[3] == "helpwise.eml, message 3"
    assert [(row.option, row.ruled_out) for row in result.table] == [
        ("ticketo", False),
        ("helpwise", True),
        ("deskly", True),
    ]
    assert result.table[0].measures["cost"].startswith("EUR 117,120 = 47")


def test_a_brief_note_names_each_place_that_its_claim_quotes():
    quoted = {claim.id: claim for claim in advised().claims}
    both = quoted["C1.1"].model_copy(update={"citations": [*quoted["C1.1"].citations, *quoted["C1.11"].citations]})
    footnotes = Footnotes(advised(claims=[both]), brief=True)
    assert footnotes.numbered("A [C1.1].") == "A [1]."
    assert footnotes.notes()[0].text == "meeting-notes.md; offer-deskly.docx"


def test_each_place_has_one_note_which_says_what_it_is():
    footnotes = Footnotes(advised(statuses={"deskly": "weak"}))
    text = "A [C1.1, C1.2] and b [C1.2]. C [C2.1][C2.2]. D (C2.3). E [C2.4; C1.11]. An [A4] page [sic]."
    assert footnotes.numbered(text) == "A [1] and b. C [2,3]. D [4]. E [5,6]. An [A4] page [sic]."
    assert [note.text for note in footnotes.notes()] == [
        "meeting-notes.md, lines 9-16",
        "Worked out: 47 × 60 × 36 + 15,600",
        "The model's own knowledge or judgement, not from the evidence",
        "helpwise.eml, message 3",
        "Failed its check: The offer says that it rises to EUR 62.",
        "offer-deskly.docx, Prices (not confirmed)",
    ]


@pytest.mark.parametrize(
    ("advice", "said"),
    [
        ("It fits [C1.1].", "were confirmed against your files.\n"),
        ("It fits [C1.1], unlike Deskly [C1.11].", "were confirmed against your files, except where a note says"),
        ("Deskly does not fit [C1.11].", None),
    ],
)
def test_only_what_the_advice_cites_is_called_confirmed(advice, said):
    screen = render(advised(advice=advice, statuses={"deskly": "weak"}), "text")
    assert said in screen if said else "were confirmed" not in screen


def test_a_firm_result_says_so_in_the_closing_line(printed):
    firm = advised().recommendation.model_copy(update={"firmness": "firm", "caveats": []})
    screen = printed(advised(recommendation=firm, dissent=[]))
    assert screen.splitlines()[-1].startswith("Run: 3f2a9c41d07b")
    assert "How firm" not in screen
    assert closing_note(advised(recommendation=firm)).startswith("Firmness: firm. In all: ")


def test_advice_that_names_its_sources_is_printed_with_warnings_only(printed):
    record = advised(
        advice="Ticketo fits, by the meeting's figures [C1.1], at EUR 117,120 [C2.1]. Deskly stays cheap [C2.4]. [A4]",
        dissent=[],
    )
    screen = printed(record)
    assert "figures, at EUR 117,120. Deskly stays cheap [1]. [A4]" in screen
    assert "[1] Failed its check" in screen
    assert "EUR 117,120 = 47 × 60 × 36" in screen
    assert "meeting-notes.md" not in screen
    assert "figures [1]" in render(record, "text")


def test_advice_that_names_no_source_keeps_its_notes(printed):
    assert "[1] meeting-notes.md, lines 9-16" in printed(advised(advice="Ticketo fits [C1.1]."))


@pytest.mark.parametrize(("advice", "said"), [("Ticketo fits.", True), ("Deskly stays cheap [C2.4].", False)])
def test_failed_claims_that_the_advice_does_not_use_say_so(printed, advice, said):
    screen = printed(advised(advice=advice, dissent=[]))
    assert ("The advice cites none of them." in screen) == said
    assert "more, in the full record" not in screen


def test_a_tentative_result_says_why(printed):
    doubt = {"firmness": "tentative", "caveats": ["Its hosting is unknown."]}
    screen = printed(advised(recommendation=advised().recommendation.model_copy(update=doubt)))
    assert "How firm\n  Tentative: Its hosting is unknown.\n" in screen
    assert screen.splitlines()[-1].startswith("Run: 3f2a9c41d07b")


def test_the_table_shows_only_for_options_that_the_advice_passes_over(printed):
    screen = printed(advised(advice="**Recommendation: Ticketo.** It fits."))
    assert screen.count("Recommendation") == 1
    assert "Helpwise: ruled out" in screen
    assert "88,240 = " in screen
    assert not re.search("Ticketo:|scores|chance", screen)


def test_an_option_counts_as_named_though_its_title_is_reworded(printed):
    options = [each.model_copy(update={"title": f"Choose {each.title}"}) for each in advised().options]
    assert "The figures" not in printed(advised(options=options, advice="Ticketo beats Deskly and Helpwise."))


def test_an_option_counts_as_named_by_most_of_its_words(printed):
    titles = ["Keep Ticketo beside Deskly", "Swap Ticketo with Deskly", "Trade Deskly with Ticketo"]
    options = [each.model_copy(update={"title": title}) for each, title in zip(advised().options, titles, strict=True)]
    assert "The figures" not in printed(advised(options=options, advice="Keep Ticketo, with Deskly."))


def test_an_option_counts_as_named_by_its_letter(printed):
    lettered = zip(advised().options, "BCD", strict=True)
    options = [each.model_copy(update={"title": f"Choose {each.title} ({letter})"}) for each, letter in lettered]
    assert "The figures" not in printed(advised(options=options, advice="B beats C and D."))
    assert "The figures" in printed(advised(options=options, advice="Buy the cheapest."))


def test_without_an_editors_text_the_whole_table_stands_in(printed):
    record = advised()
    screen = printed(advised(advice=f"**Recommendation: Ticketo.** {record.verdict}"))
    assert "usability: rated 3.9 of 5; migration: 8 weeks" in screen


def test_a_working_is_readable_and_given_once(printed):
    def with_working(working):
        claims = [c.model_copy(update={"working": working}) if c.id == "C2.1" else c for c in advised().claims]
        return printed(advised(claims=claims))

    assert "Worked out: 137,480 - 5,000 × (2027 - 2026) = 0.12345" in with_working(
        "137480 - 5000 * (2027 - 2026) = 0.12345"
    )
    total = advised().measures[0].model_copy(update={"claims": ["C2.1"]})
    assert printed(advised(measures=[total])).count("47 × 60") == 1


def test_with_no_evidence_there_is_one_line_and_no_failures(printed):
    screen = printed(
        advised(evidence=[], reading=[], advice="Rent the models [C2.2].", measures=[], requirements=[], dissent=[])
    )
    assert "Rent the models.\n" in screen
    assert screen.lower().count("evidence") == 1
    assert "Failed" not in screen


def test_what_was_not_read_is_named(printed):
    reading = [Reading(source=name, characters=1000, shown_characters=n) for name, n in (("a.md", 0), ("b.md", 999))]
    screen = printed(advised(reading=reading, skipped=[SkippedFile(source="c.png", reason="an image")]))
    assert "Not read: a.md\n  Read in part: b.md (99%)\n  Skipped: c.png (an image)\n" in screen


def test_a_file_that_was_used_is_not_called_skipped(printed):
    screen = printed(advised(skipped=[SkippedFile(source="d.xlsx", reason="still used, but a sheet is hidden")]))
    assert "Used with gaps: d.xlsx (a sheet is hidden)\n" in screen
    assert "Skipped" not in screen


def test_masked_secrets_are_quoted_only_in_the_trail(printed):
    masked = SkippedFile(source="a.md", reason="still used, but secrets were masked: token=[REDACTED] (line 3)")
    assert "Used with gaps: a.md (secrets were masked)\n" in printed(advised(skipped=[masked]))
    assert "(line 3)" in render(advised(skipped=[masked]), "text")


def test_an_archive_that_was_searched_gets_one_line(printed):
    reading = [Reading(source=f"{n}.eml", characters=100, shown_characters=100 * (n < 20)) for n in range(80)]
    screen = printed(advised(reading=reading))
    assert "Searched: all 80 files. 25% of their text was read, and 60 of them were not opened.\n" in screen
    assert "79.eml" in render(advised(reading=reading), "text")


def test_many_files_read_in_part_are_summed_up(printed):
    reading = [Reading(source=f"{n}.md", characters=1000, shown_characters=100 + 200 * (n % 2)) for n in range(40)]
    screen = printed(advised(reading=reading))
    assert "Read in part: 40 files, too much to read whole, were searched, and 20% of their text was read\n" in screen


def test_a_suspected_breach_by_the_winner_comes_before_the_advice(printed):
    screen = printed(advised(table(ticketo_seat={"value": 70, "guessed": "value"})))
    assert screen.index("Not confirmed: Ticketo may break “At most EUR 130,000”: 166,800 > 130,000") < screen.index(
        "Sign"
    )


def test_it_says_where_vote_and_table_differ(printed):
    assert "differs" not in printed(advised())
    assert "The vote chose “Ticketo”, but “Deskly” scores higher, 0.63 to 0.58." in printed(
        advised(what_if={"deskly_sso": 0})
    )


@pytest.mark.parametrize("format", FORMATS)
def test_a_fork_and_a_reversal_are_told_before_the_advice(format):
    listing = Listing(
        id="77aa", title="Again?", status="decided", date=None, outcome="Deskly", review_date=None, resolution=None
    )
    said = Resolution(outcome="superseded", text="Prices rose", by="Mia")
    lineage = Lineage(
        decision=listing, withdrawn="superseded", resolution=said,
        resolved_at="2027-01-05T10:00", superseded_by=[listing], supersedes=[], follow_up_of=None, follow_ups=[],
        forked_from=None, forks=[],
    )  # fmt: skip
    top = render(advised(forked_from="9c1d", changes=["The budget is EUR 1."]), format, lineage).partition("Sign with")[
        0
    ]
    assert "Superseded on 2027-01-05 by Mia: Prices rose. Successor: Deskly (77aa)." in top
    assert "what-if of run 9c1d" in top
    assert "The budget is EUR 1." in top
    assert {"adr": "status: superseded", "html": "</svg>superseded<"}.get(format, "") in top


def test_an_adr_gives_its_reason_and_never_chooses_what_is_ruled_out():
    record = advised()
    assert 'Chosen option: "Ticketo", because it alone meets every requirement and it won 3 of 4 votes.' in render(
        record, "adr"
    )
    adr = render(advised(recommendation=record.recommendation.model_copy(update={"option": "helpwise"})), "adr")
    assert "Chosen option" not in adr
    assert f"\n# {record.question}\n" in adr


@pytest.mark.parametrize("width", [None, 30, 60])
def test_no_width_cuts_any_text(width):
    advice = ADVICE + "\n| a | b |\n|---|---|\n| " + "long" * 50 + " | 日本語の列 [bold]x |"
    drawn = Screen(width, styled=False).report(Outline("", [Section("", [Prose(advice)])], []))
    assert set(re.findall(r"\w+", ADVICE)) <= set(re.findall(r"\w+", drawn)) or width == 30
    assert all(drawn.count(letter) >= advice.count(letter) for letter in set(advice) if letter.isalnum())
    assert "[bold]" in drawn
    assert width is None or max(map(len, drawn.splitlines())) <= width


PIECES = [
    *"*_`[]()<>!#&|\\-=:1. \nab", "**", "\n\n", "    ", "\n- ", "\n> ", "\n# ", "```", "~~~", "<b>", "<script>",
    "&#27;", "&lt;b>",
    "[a](x)", "](x)", "![a](x)", "[a]: x\n", "[a]", "<http://a.b>", "a|b\n-|-\n", "\x1b", "`<b>`",
]  # fmt: skip
READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_a_models_markdown_stays_inert(text):
    markdown, html = draw_blocks([Prose(text)], 2), prose(text, 2)
    read = {}
    tokens = [
        each for block in READER.parse(f"{markdown}\n\n## Next", read) for each in (block, *(block.children or ()))
    ]
    assert not {token.type for token in tokens} & {"html_block", "html_inline", "link_open", "image"}
    assert not read.get("references")
    assert [token.tag for token in tokens if token.type == "heading_open" and token.tag < "h3"] == ["h2"]
    assert not {element.tag for element in lxml.html.fromstring(f"<div>{html}</div>").iter()} & {
        "a",
        "img",
        "script",
        "b",
    }
    assert "\x1b" not in markdown + html + Screen(None, styled=False).report(
        Outline("", [Section("", [Prose(text)])], [])
    )


def test_text_nested_past_the_limit_is_kept():
    assert "the last words" in render(advised(advice="> " * 500 + "the last words"), "md")
