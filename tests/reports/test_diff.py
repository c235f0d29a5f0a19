from moot.record.options import Criterion
from moot.reports.diff import describe_diff, diff_records
from tests.support.records import decided, tied


def test_a_repeat_is_the_same():
    diff = diff_records(decided(), decided(run_id="other", head_hash="0"))
    assert diff.same
    assert not diff.changes


def test_what_moved_is_named():
    weights = [Criterion(name="reliability", weight=0.2), Criterion(name="throughput", weight=0.8)]
    claims = [decided().claims[0].model_copy(update={"status": "contradicted"}), *decided().claims[1:]]
    diff = diff_records(decided(), tied(run_id="fork", criteria=weights, claims=claims, dissent=[]))
    text = describe_diff(diff)
    assert diff.recommendation_changed
    assert "~ recommendation: Stay on PostgreSQL -> none" in text
    assert "~ reliability: 60.0% -> 20.0%" in text
    assert "~ PostgreSQL sustains 1,800 jobs/s.: supported -> contradicted" in text
    assert "- Taleb: We'll outgrow" in text


def test_claims_that_were_only_renumbered_did_not_move():
    renumbered = [claim.model_copy(update={"id": f"x{claim.id}"}) for claim in reversed(decided().claims)]
    diff = diff_records(decided(sensitivity=None), decided(sensitivity=None, claims=renumbered))
    assert not diff.same
    assert not diff.changes
