"""A member's position and vote."""

from typing import Annotated, Literal

from moot.record.base import Data
from moot.record.situation import NOT_MOVED, OTHER_TOPIC, Situation
from moot.record.voices import Ballot, Concern
from moot.tasks.challenge import ChallengeDraft, add_challenges
from moot.tasks.claims import Claims, Withdrawn, add_claims, option_ids, withdraw
from moot.tasks.schema import Asked, detailed
from moot.tasks.task import Task, Turn


class ConcernDraft(Data):
    topic: Annotated[str, Asked(choices=lambda s: [*s.topics, OTHER_TOPIC])]
    text: str


class OptionDraft(Data):
    worth: Literal["worth_noting", "better_than_all_listed"]
    title: str


class BallotReply(Data):
    """In a detailed run its schema is the same in every round, so that providers' caches hold."""

    position: Annotated[str, Asked(when=detailed, note="In Markdown.")] = ""
    claims: Claims = []
    concerns: Annotated[list[ConcernDraft], Asked(max_items=5)] = []
    withdrawn: Withdrawn = []
    challenges: Annotated[list[ChallengeDraft], Asked(when=lambda s: s.detailed and s.options, max_items=10)] = []
    other_options: Annotated[
        list[OptionDraft],
        Asked(when=lambda s: s.detailed and s.options, max_items=1, note="A course that nobody listed. Mostly empty."),
    ] = []
    would_change_my_mind: Annotated[str, Asked(when=detailed)] = ""
    reason: str
    option: Annotated[str | None, Asked(choices=option_ids)] = None
    confidence: Annotated[float | None, Asked(between=(0, 1))]
    moved_by: Annotated[
        str,
        Asked(
            when=lambda s: (s.own_ballot or s.detailed) and s.options,
            choices=lambda s: [NOT_MOVED, *(claim.id for claim in s.claims if not claim.failed)],
            free_text=detailed,
        ),
    ] = NOT_MOVED


def _validate(reply: BallotReply, situation: Situation) -> None:
    if situation.options and reply.option is None:
        raise ValueError("reply.option is missing")


def _apply(turn: Turn, reply: BallotReply) -> None:
    board, situation = turn.board, turn.situation
    withdraw(turn, reply.withdrawn)
    proposed = next((each for each in reply.other_options if each.title), None)
    if proposed and proposed.worth == "better_than_all_listed":
        board.proposed_options[turn.path] = proposed.title
    board.ballots[situation.round, turn.member] = Ballot(
        member=turn.member,
        round=situation.round,
        sealed=turn.step.sees == "sealed" and situation.round == 1,
        option=reply.option,
        confidence=reply.confidence,
        reason=reply.reason,
        claims=add_claims(turn, reply.claims),
        concerns=[Concern(**dict(concern)) for concern in reply.concerns],
        moved_by=_moved_by(turn, reply),
        position=reply.position,
        would_change=reply.would_change_my_mind,
        proposed_option=proposed.title if proposed else "",
        challenges=add_challenges(turn, reply.challenges) if situation.table else [],
    )


def _moved_by(turn: Turn, reply: BallotReply) -> str | None:
    """Leaving an option that is ruled out is no conformity, whether or not the member names the breach."""
    before, claims = turn.situation.own_ballot, turn.board.claims
    if before is None or before.option == reply.option:
        return None
    breaches = turn.board.ruled_out.get(before.option or "", [])
    named = [reply.moved_by.strip("[] "), *(key for each in breaches for key in each.claims)]
    return next((key for key in named if key in claims and not claims[key].failed), None)


TASK = Task(
    "ballot",
    "Gave a position",
    BallotReply,
    _apply,
    _validate,
    inside=("analysts",),
    by_members=True,
    counted=True,
    argues=True,
    sealed=True,
)
