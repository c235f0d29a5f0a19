"""Checking an answer against its gate before it reaches the journal, where it could not be taken back."""

import math
from collections.abc import Mapping, Sequence

from moot.engine.brief import Brief
from moot.errors import InputError
from moot.files.yaml import did_you_mean
from moot.personas.selection import select_analysts
from moot.record.gates import Answer, Gate

MOST_ANSWER_CHARACTERS = 50_000
MOST_CRITERIA = 20

_FIELDS = ("text", "veto", "constraints", "weights", "accept", "members", "concerns")


def checked_answer(gate: Gate, answer: Answer, brief: Brief) -> Answer:
    """The answer with its names spelled as the gate spells them, or an `InputError`."""
    if len(answer.model_dump_json()) > MOST_ANSWER_CHARACTERS:
        raise InputError(f"An answer may be at most {MOST_ANSWER_CHARACTERS:,} characters long.")
    if unwanted := [name for name in _FIELDS if getattr(answer, name) and name not in gate.accepts]:
        raise InputError(f"The {gate.id} gate does not take `{unwanted[0]}`. It takes: {', '.join(gate.accepts)}.")
    if answer.accept and answer.by != "person" and not answer.name:
        raise InputError("Only a person, or an operator who gives a name, can accept an objection.")
    if answer.confidence is not None and not 0 <= answer.confidence <= 1:
        raise InputError("A confidence lies between 0 and 1.")
    members = _members(gate, answer, brief)
    is_person = any(seat.name in members and seat.played_by == "person" for seat in brief.charter)
    if answer.by != "person" and (is_person if gate.kind == "ballot" else gate.needs_person):
        raise InputError(f"The {gate.id} gate needs a person's answer.", code="needs_person")
    veto = [one_of(option, gate.options, "option") for option in answer.veto]
    choice = one_of(answer.choice, gate.choices, "choice")
    if veto and (set(veto) == set(gate.options) or choice in veto):
        raise InputError("That would veto the option chosen, or every option. To stop the run, choose abort.")
    weights = checked_weights(answer.weights)
    change = {
        "choice": choice,
        "veto": veto,
        "accept": [one_of(objection, gate.objections, "open objection") for objection in answer.accept],
        "concerns": [one_of(topic, gate.topics, "topic") for topic in answer.concerns],
        "weights": {one_of(k, gate.criteria, "criterion") if gate.criteria else k: w for k, w in weights.items()},
        "members": members,
    }
    if gate.kind == "ballot" and not is_person:
        change["by"] = "agent"
    return answer.model_copy(update=change)


def checked_weights(weights: Mapping[str, float]) -> dict[str, float]:
    if len(weights) > MOST_CRITERIA:
        raise InputError(f"There may be at most {MOST_CRITERIA} criteria.")
    tidy = {" ".join(name.split()): float(weight) for name, weight in weights.items()}
    for name, weight in tidy.items():
        if not name or not math.isfinite(weight) or not 0 <= weight <= 1e9:
            raise InputError(f"A weight needs a name and a number from 0 up, which {name}={weight:g} is not.")
    if len({name.casefold() for name in tidy}) < len(weights):
        raise InputError("A criterion is given two weights.")
    if tidy and not sum(tidy.values()):
        raise InputError("At least one weight must be more than 0.")
    return tidy


def one_of(given: str, known: Sequence[str], what: str) -> str:
    if given in known:
        return given
    if match := next((each for each in known if each.casefold() == given.strip().casefold()), None):
        return match
    raise InputError(f"There is no {what} {given!r}.{did_you_mean(given, known)} There are: {', '.join(known)}.")


def _members(gate: Gate, answer: Answer, brief: Brief) -> list[str]:
    if gate.kind == "ballot":
        named = answer.members or gate.members
        if len(named) != 1:
            raise InputError(f"Say with --member which one of these is answering: {', '.join(gate.members)}.")
        return [one_of(named[0], gate.members, "member still to answer")]
    if not answer.members:
        return []
    return [pick.persona.name for pick in select_analysts(brief.personas, 0, domains=[], fixed=answer.members)]
