"""Turning what someone says happened into a resolution that votes can be scored against."""

from moot.decisions.decision import Decision, Fate, Resolution
from moot.errors import InputError
from moot.record.record import Record
from moot.record.tally import latest
from moot.record.voices import Ballot


def resolution_of(decision: Decision, outcome: Fate | None, option: str | None, text: str) -> Resolution:
    record = decision.record()
    options = {each.id: each.title for each in record.options} if record else {}
    chosen = record.recommendation.option if record and record.recommendation else None
    right = None if option is None else _named(option, options, decision)
    if outcome is None and right is None:
        raise InputError("Say what happened: --outcome upheld|reversed|superseded, or the --option that proved right.")
    implied: Fate = "upheld" if right == chosen else "reversed"
    if right and chosen and outcome not in (None, implied, "superseded"):
        raise InputError(
            f"The decision chose {options[chosen]!r}. If {options[right]!r} proved right, it was {implied}, "
            f"not {outcome}."
        )
    rivals = [id for id in options if id != chosen]
    if right is None and outcome == "upheld":
        right = chosen
    elif right is None and outcome == "reversed" and chosen and len(rivals) == 1:
        right = rivals[0]
    return Resolution(
        outcome=outcome or (implied if chosen else "superseded"),
        option=right,
        text=text,
        votes={ballot.member: ballot.option for ballot in final_votes(record) if ballot.option} if record else {},
        options=len(options),
    )


def final_votes(record: Record) -> list[Ballot]:
    return [ballot for ballot in latest(record.ballots) if ballot.option]


def _named(option: str, options: dict[str, str], decision: Decision) -> str:
    wanted = option.strip().casefold()
    by_id = [id for id in options if id.casefold() == wanted]
    if matches := by_id or [id for id, title in options.items() if title.casefold() == wanted]:
        return matches[0]
    if not options:
        raise InputError(f"Decision {decision.id} has no options. Say what happened with --outcome and --note.")
    listed = ", ".join(f"{id} ({title})" for id, title in options.items())
    raise InputError(f"Decision {decision.id} has no option {option!r}. Its options are {listed}.")
