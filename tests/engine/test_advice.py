"""The advice, and options that members propose."""

import re

import pytest

from moot.engine.advice import opens_with
from tests.support.panel import CAPACITY, LOSS, fact, round_of, seat_of


def claim_id(call, text):
    return re.search(rf"(C[\d.]+) [^\n]*{re.escape(text)}", call.prompt)[1]


def test_the_headline_is_the_result_whatever_the_editor_writes(panel):
    panel.script["synthesis"] = lambda call: {"advice": "Move to Redis today."}
    assert panel.run().advice.startswith("**Recommendation: Stay.** ")


@pytest.mark.parametrize(
    ("opening", "stands"),
    [
        ("**Sign with Acme.** It fits.", True),
        ("**Don't renew. Sign for a year with Acme, and not with Bolt.** It fits.", True),
        ("**Sign with Acme. It costs less than Bolt.**", True),
        ("Sign with Acme.", False),
        ("**Sign with Acme. Renew the lease.**", False),
        ("**Do not sign with Acme.**", False),
        ("**Sign nothing with Acme.**", False),
        ("**Sign with Bolt, not Acme.**", False),
        ("**Sign with Bolt over Acme.**", False),
        ("**Sign with Crane rather than Acme.**", False),
        ("**Signing with Acme costs too much.**", False),
        ("**Sign with Acme? No.**", False),
        ("**Sign with Acme under no circumstances.**", False),
        ("**Wait.** Sign with Acme later.", False),
    ],
)
def test_an_opening_stands_as_the_headline_only_if_it_states_the_result(opening, stands):
    assert opens_with(opening, "Sign with Acme", ["Sign with Bolt", "Renew the lease"]) == stands


def test_an_opening_cannot_put_another_figure_in_the_results_place():
    assert opens_with("**Raise all prices by 5% on 1 May.**", "Raise prices by 5%", [])
    assert not opens_with("**Raise prices by 15%, up from the planned 5%.**", "Raise prices by 5%", [])


@pytest.mark.parametrize(("given", "start"), [(False, "**Stay on"), (True, "**Recommendation: Stay on PostgreSQL.** ")])
def test_an_editor_fills_out_only_a_title_that_moot_worded(panel, given, start):
    titles = ["Stay on PostgreSQL", "Move to Redis"]
    panel.script["frame"] = lambda call: {} if given else {"options": titles}
    panel.script["ballot"] = lambda call: {"option": "stay-on-postgresql"}
    panel.script["synthesis"] = lambda call: {"advice": "**Stay on today's PostgreSQL queue until June.** It copes."}
    assert panel.run(options=titles if given else []).advice.startswith(start)


def test_an_editors_new_facts_become_claims_and_unknown_references_go(panel):
    panel.script["synthesis"] = lambda call: {
        "claims": [fact(call, LOSS)],
        "advice": f"{CAPACITY} [{claim_id(call, CAPACITY)}] {LOSS} [N1] Act soon [C99.9].",
    }
    record = panel.run(preset="quick")
    claims = {claim.id: claim for claim in record.claims}
    referred = [claims[key] for key in re.findall(r"\[(C[\d.]+)\]", record.advice)]
    assert [(claim.text, claim.status) for claim in referred] == [(CAPACITY, "supported"), (LOSS, "supported")]
    assert record.advice.endswith("Act soon.")


def test_the_last_editor_revises_what_a_dissenter_calls_unfair(panel):
    correction = "I never said that speed is all that matters."
    panel.script["fairness"] = lambda call: {"fair": False, "correction": correction}
    panel.script["synthesis"] = lambda call: {
        "advice": "Fair." if correction in call.prompt else "They want only speed."
    }
    record = panel.run()
    assert "They want only speed." in panel.asked("fairness")[0].prompt
    assert record.advice == "**Recommendation: Stay.** Fair."
    assert len(panel.asked("synthesis")) == 2


class TestTheFirstAnswer:
    def test_owes_nothing_to_the_panel_and_reaches_only_the_editor(self, panel):
        panel.script["first_answer"] = lambda call: {"answer": "Mind the invoices."}
        record = panel.run(options=[], weights={"uptime": 3, "thrift": 1})
        [asked] = panel.asked("first_answer")
        assert "312 jobs" in asked.prompt
        assert not re.search("Option |uptime|C1", asked.prompt)
        assert {call.task for call in panel.calls if "Mind the invoices." in call.prompt} == {"synthesis"}
        assert "Mind the invoices." not in record.advice

    def test_that_fails_gives_its_editor_a_turn_later(self, panel):
        panel.script["first_answer"] = lambda call: {"answer": ""}
        panel.run()
        assert len(panel.asked("synthesis")) == 2

    def test_is_not_asked_of_a_lone_editor(self, panel):
        panel.run(preset="quick")
        assert (len(panel.asked("first_answer")), len(panel.asked("synthesis"))) == (0, 1)


class TestAWrongFigure:
    WRONG = "PostgreSQL sustains 18,000 jobs/s in our benchmark"

    def test_goes_back_to_the_editor(self, panel):
        def editor(call):
            said = CAPACITY if "Shown wrong" in call.prompt else self.WRONG
            return {"advice": f"{said} [{claim_id(call, CAPACITY)}]."}

        panel.script["synthesis"] = editor
        record = panel.run(preset="quick")
        assert "18,000" not in record.advice
        assert not any(claim.failed for claim in record.claims)

    def test_that_stays_is_a_failed_claim(self, panel):
        panel.script["synthesis"] = lambda call: {"advice": f"{self.WRONG} [{claim_id(call, CAPACITY)}]."}
        (failed,) = [claim for claim in panel.run(preset="quick").claims if claim.failed]
        assert (failed.author, self.WRONG in failed.text) == ("editor", True)


def test_a_failed_claim_goes_back_to_its_author_alone(panel):
    invented = "Kafka halves the hosting bill."

    def ballot(call):
        if round_of(call) == 2:
            return {"withdrawn": [claim_id(call, invented)]}
        return {"claims": [fact(call, invented)]} if seat_of(call) == 5 else None

    panel.script["ballot"] = ballot
    record = panel.run()
    assert [seat_of(call) for call in panel.asked("ballot") if "failed their check" in call.prompt] == [5]
    assert [(claim.text, claim.failed) for claim in record.claims if claim.withdrawn] == [(invented, True)]


class TestAProposedOption:
    def propose(self, panel, worth="better_than_all_listed"):
        def ballot(call):
            if "rent-a-queue" in call.schema["properties"]["option"]["enum"]:
                return {"option": "rent-a-queue"}
            title = "Rent a queue" if seat_of(call) == 1 else "Rent queues"
            return {"other_options": [{"worth": worth, "title": title}]} if seat_of(call) < 3 else None

        panel.votes, panel.script["ballot"] = "s s s s s", ballot

    def test_joins_the_table_and_the_next_ballot_once(self, panel):
        self.propose(panel)
        record = panel.run()
        assert record.final_tally == {"stay": 0, "move": 0, "rent-a-queue": 5}
        assert ["Rent a queue" in call.prompt for call in panel.asked("table")] == [False, True]
        assert "moot fork" not in record.advice

    def test_becomes_a_fork_command_where_the_user_fixed_the_options(self, panel):
        self.propose(panel)
        record = panel.run(options=["Stay", "Move"])
        assert record.final_tally == {"stay": 5, "move": 0}
        assert record.advice.endswith("`moot fork RUN --option 'Rent a queue'`")

    def test_that_is_only_worth_noting_reaches_the_editors(self, panel):
        self.propose(panel, "worth_noting")
        assert len(panel.run().options) == 2
        assert "Another option: Rent a queue" in panel.asked("synthesis")[0].prompt


def test_long_topics_and_criteria_stay_whole(panel):
    name = "whether jobs that were accepted before a failover are still there afterwards"
    panel.script["frame"] = lambda call: {"topics": [name], "criteria": [name]}
    panel.script["ballot"] = lambda call: {"concerns": [{"topic": name, "text": LOSS}]}
    record = panel.run(rounds=1, yes=True)
    assert [record.signals[0].topic, record.criteria[0].name] == [name, name]


def test_without_advice_a_shared_concern_is_named_among_the_caveats(panel):
    panel.script["ballot"] = lambda call: {"concerns": [{"topic": "data loss", "text": LOSS}]}
    panel.script["synthesis"] = lambda call: {"advice": ""}
    caveats = panel.run(rounds=1, yes=True).recommendation.caveats
    assert "Several members raised the same concern on their own: “data loss”." in caveats


def test_a_record_that_no_editor_could_write_up_says_so(panel):
    panel.script["synthesis"] = lambda call: "Not JSON."
    assert any("No editor's reply" in caveat for caveat in panel.run(rounds=1).recommendation.caveats)
