from tests.support.killing import assert_survives_every_kill
from tests.support.panel import QUESTION


def test_a_panel_killed_at_any_entry_resumes_to_the_same_record(panel):
    panel.votes = "s s s ms m"
    record = assert_survives_every_kill(QUESTION, panel.options(), panel)
    assert record.final_tally == {"stay": 4, "move": 1}
    assert record.usage.calls == 14
