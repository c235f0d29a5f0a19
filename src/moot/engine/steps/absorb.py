"""Putting each kind of typed reply on the board."""

from collections.abc import Sequence

from moot.engine.board import ReviewedPortion
from moot.engine.brief import Seat
from moot.engine.context import Scope
from moot.engine.review import checked_finding
from moot.engine.steps.framing import add_children, take_frame
from moot.protocols.schema import Step
from moot.record import replies
from moot.record.base import Data
from moot.record.evidence import Citation, Claim
from moot.record.options import Objection
from moot.record.replies import NOT_MOVED, ClaimDraft, Situation
from moot.record.voices import Ballot, Synthesis


def absorb(step: Step, scope: Scope, seat: Seat, situation: Situation, reply: Data) -> None:
    board, branch = scope.board, scope.branch or ""
    match reply:
        case replies.FrameReply():
            take_frame(scope, reply)
        case replies.BallotReply():
            _ballot(step, scope, seat, situation, reply)
        case replies.ReviewReply():
            for number, draft in enumerate(reply.findings):
                board.findings[f"{scope.path}/{number}"] = checked_finding(seat.name, draft, situation.code)
            approved = reply.verdict == "approve"
            board.reviewed[scope.path] = ReviewedPortion(seat.name, scope.portion or 0, approved, reply.reason)
        case Synthesis():
            board.draft, board.draft_for = reply, situation.leader
        case replies.FairnessReply():
            board.corrections[seat.name] = "" if reply.fair else reply.correction
        case replies.ExpansionReply():
            add_children(scope, reply.children, step)
        case replies.QueriesReply():
            board.queries[branch] = reply
        case replies.ResearchReply():
            _claims(scope, seat, reply.claims)
        case replies.ProposalReply():
            _propose(scope, seat, reply.summary, reply.claims)
            board.offered[branch] = reply.children
        case replies.AttackReply():
            _object(scope, seat, reply)
        case replies.RefinementReply():
            _propose(scope, seat, reply.summary, reply.claims)
            for rebuttal in reply.rebuttals:
                objection = board.objections[rebuttal.objection]
                answers = [*objection.answered_by, *_claims(scope, seat, [rebuttal.claim])]
                board.objections[objection.id] = objection.model_copy(update={"answered_by": answers})


def _ballot(step: Step, scope: Scope, seat: Seat, situation: Situation, reply: replies.BallotReply) -> None:
    changed = situation.own_ballot is not None and situation.own_ballot.option != reply.option
    scope.board.ballots[situation.round, seat.name] = Ballot(
        member=seat.name,
        round=situation.round,
        sealed=step.sees == "sealed" and situation.round == 1,
        option=reply.option,
        confidence=reply.confidence,
        reason=reply.reason,
        claims=_claims(scope, seat, reply.claims),
        concerns=reply.concerns,
        moved_by=reply.moved_by if changed and reply.moved_by != NOT_MOVED else None,
    )


def _propose(scope: Scope, seat: Seat, summary: str, drafts: Sequence[ClaimDraft]) -> None:
    if scope.branch and summary:
        scope.board.nodes[scope.branch] = scope.board.nodes[scope.branch].model_copy(update={"proposal": summary})
    _claims(scope, seat, drafts)


def _object(scope: Scope, seat: Seat, reply: replies.AttackReply) -> None:
    assert scope.option
    board = scope.board
    raised = {objection.text for objection in board.objections.values() if objection.option == scope.option}
    for draft in reply.objections:
        if draft.text and draft.text not in raised:
            key = f"O{board.next_number()}"
            claims = _claims(scope, seat, [claim.model_copy(update={"stance": "against"}) for claim in draft.claims])
            board.objections[key] = Objection(
                id=key, option=scope.option, text=draft.text, blocking=draft.blocking, claims=claims
            )


def _claims(scope: Scope, seat: Seat, drafts: Sequence[ClaimDraft]) -> list[str]:
    board = scope.board
    ids: dict[int, str] = {}
    for position, draft in enumerate(drafts, 1):
        if not draft.text:
            continue
        if (first := drafts.index(draft) + 1) < position:
            ids[position] = ids[first]
            continue
        claim = Claim(
            id=f"C{board.next_number()}",
            text=draft.text,
            kind=draft.kind,
            author=seat.name,
            citations=[
                Citation(source=board.passages[cited.passage].source, quote=cited.quote, passage=cited.passage)
                for cited in draft.citations
            ],
            rests_on=list(dict.fromkeys(ids[earlier] for earlier in draft.rests_on if earlier in ids)),
            option=scope.option or draft.option,
            stance=draft.stance,
            criterion=draft.criterion,
        )
        ids[position] = claim.id
        board.claims[claim.id] = claim
    return list(dict.fromkeys(ids.values()))
