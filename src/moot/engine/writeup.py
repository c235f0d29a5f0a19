"""Code writes the record. Dissent is copied word for word, and no editor's text passes unmarked."""

from collections import Counter, defaultdict
from typing import Any

from moot.checking.marks import flags_for, mark_prose
from moot.checking.sources import Sources
from moot.engine.advice import advice_of, reading_of
from moot.engine.board import Board
from moot.engine.brief import Seat
from moot.engine.budget import paid_for, usage_of
from moot.engine.context import Scope
from moot.engine.decision_table import outlook_of
from moot.engine.firmness import deciding_claims_of, firmness_of
from moot.engine.outcome import Outcome, dissenting_ballots, outcome_of, signals_of
from moot.engine.review import file_reviews
from moot.engine.steps.check import worked_out
from moot.record.evidence import Claim
from moot.record.findings import gravest_first
from moot.record.options import Option, Sensitivity
from moot.record.record import ModelUse, Recommendation
from moot.record.sensitivity import best_unknown, score_hinges, smallest_flip, vote_hinges
from moot.record.tally import shifts, tally
from moot.record.voices import Dissent, Member, Synthesis
from moot.table.quantities import quoted
from moot.tasks.registry import TASKS
from moot.tasks.review import problems_on

Fields = dict[str, Any]


class Marker:
    """Code's marks on models' words, from this run's checked claims."""

    def __init__(self, scope: Scope, verdict: str) -> None:
        board = scope.board
        self._claims = list(board.claims.values())
        answers = [answered.answer.text for answered in board.gates.values() if answered.gate.kind == "intake"]
        # A review's figures are line numbers and literals, which the confirmed findings hold.
        findings = [f"{f.file} {f.line} {f.quote} {f.text}" for f in board.findings.values() if f.confirmed]
        self._given = [scope.brief.question, *scope.brief.options, *board.constraints, *answers, *findings, verdict]
        self._given += worked_out(scope)
        self._sources = Sources(board.passages)

    def marked(self, text: str) -> str:
        return mark_prose(text, self._claims, self._given, self._sources) if text else text

    def flags(self, *texts: str) -> list[str]:
        return flags_for("\n".join(texts), self._claims, self._given, self._sources)


def findings_so_far(scope: Scope, *, concluded: bool) -> Fields:
    """The fields of the record. Only a `concluded` run recommends anything."""
    board, brief = scope.board, scope.brief
    outcome = outcome_of(scope) if concluded or board.rounds else Outcome("")
    marker = Marker(scope, outcome.verdict)
    nodes = [_as_it_ended(node, board, outcome, marker) for node in board.nodes.values()]
    option_ids = [option.id for option in board.options]
    ballots = {
        key: ballot.model_copy(update={"flags": marker.flags(ballot.reason, *(c.text for c in ballot.concerns))})
        for key, ballot in board.ballots.items()
    }
    fields: Fields = {
        "question": brief.question,
        "verdict": outcome.verdict,
        "kind": board.kind,
        "framed_question": board.frame.question,
        "language": board.frame.language,
        "options": [node for node in nodes if node.parent is None],
        "branches": [node for node in nodes if node.parent],
        "criteria": board.criteria,
        "constraints": board.constraints,
        "opening_tally": tally(board.ballots_of(1), option_ids) if board.rounds else {},
        "final_tally": tally(board.last_ballots(), option_ids) if board.rounds else {},
        "weighted_tally": outcome.weighted,
        "ballots": list(ballots.values()),
        "shifts": shifts(board.ballots.values()),
        "signals": [s.model_copy(update={"flags": marker.flags(*s.texts)}) for s in signals_of(board)],
        "dissent": [
            Dissent(
                member=ballot.member,
                text=ballot.reason,
                option=ballot.option,
                flags=marker.flags(ballot.reason, correction := board.corrections.get(ballot.member, "")),
                correction=correction,
            )
            for ballot in dissenting_ballots(board, outcome)
        ],
        "abstained": list(board.abstentions.values()),
        "objections": [o.model_copy(update={"flags": marker.flags(o.text)}) for o in board.objections.values()],
        "scores": board.scores(o.id for o in board.options if o.fate != "vetoed" and (board.claims or board.measured)),
        **(vars(board.table) if board.table else {}),
        "reading": reading_of(scope),
        "findings": gravest_first(problems_on(board).values()),
        "reviews": file_reviews(board, brief.code) if board.rounds else [],
        "claims": [*board.claims.values(), *_advice_faults(board)],
        "passages": list(board.passages.values()),
        "gates": list(board.gates.values()),
        **_provenance(scope),
    }
    return fields | _conclusion(scope, outcome, marker) if concluded else fields


def _advice_faults(board: Board) -> list[Claim]:
    return [
        fault.model_copy(update={"id": f"A{number}", "author": "editor"})
        for number, fault in enumerate(board.advice_faults, 1)
    ]


def _as_it_ended(node: Option, board: Board, outcome: Outcome, marker: Marker) -> Option:
    change = {"proposal": marker.marked(node.proposal)}
    if node.fate != "vetoed" and (broken := board.ruled_out.get(node.id)):
        change |= {"fate": "ruled_out", "fate_reason": f"It breaks {quoted(broken[0].constraint)}."}
    elif node.fate == "outscored" and (node.id == outcome.winner or (not outcome.winner and node.id in outcome.close)):
        change |= {"fate": "standing", "fate_reason": f"{node.fate_reason} It came back in the end."}
    return node.model_copy(update=change)


def _conclusion(scope: Scope, outcome: Outcome, marker: Marker) -> Fields:
    board, winner = scope.board, outcome.winner
    draft = board.draft if board.draft_for == winner else None
    if board.draft and not draft:
        board.note("The editors wrote for another result than the final one, so their text is left out.")
    if winner and not board.rounds and not (draft and board.advice):
        draft = _from_branches(board, winner)
    synthesis = draft and Synthesis.model_validate(
        {
            name: marker.marked(value) if isinstance(value, str) else [marker.marked(item) for item in value]
            for name, value in draft
        }
    )
    if synthesis and winner:
        actions = [*_to_find_out(board, winner), *synthesis.action_items]
        synthesis = synthesis.model_copy(update={"action_items": actions})
    status = "decided" if winner else "no_consensus" if board.kind == "choice" else "answered"
    fields: Fields = {"status": status, "synthesis": synthesis, **_provenance(scope)}
    # After a what-if, whatever a model wrote would speak of the old figures.
    summary = synthesis.summary if synthesis and not (board.measured and board.reweighed) else ""
    fields |= {"advice": advice_of(scope, outcome, summary), "outlook": outlook_of(scope, winner)}
    if board.kind != "choice" or not (winner or outcome.close):
        return fields
    case = board.scorer()
    totals = board.totals(board.contenders)
    ranked = sorted(totals, key=lambda key: (key != winner, key not in outcome.close, -totals[key]))
    hinges, flip = [], None
    if winner:
        last = board.last_ballots()
        deciding = deciding_claims_of(board, winner)
        firmness, caveats = firmness_of(scope, outcome)
        hinges = vote_hinges(winner, board.contenders, last, case) if outcome.decided_by == "vote" else []
        by_vote = [hinge.claims for hinge in hinges]
        by_score = [] if board.measured else score_hinges(winner, board.contenders, board.criteria, case)
        hinges += [hinge for hinge in by_score if hinge.claims not in by_vote]
        flip = smallest_flip(winner, board.scores(totals), board.criteria)
        fields |= {
            "recommendation": Recommendation(
                option=winner,
                summary=summary or outcome.verdict,
                firmness=firmness,
                decided_by=outcome.decided_by,
                caveats=caveats,
            ),
            "supported_by": [ballot.member for ballot in last if ballot.option == winner],
            "deciding_claims": [claim.id for claim in deciding],
        }
    finalists = [board.nodes[key] for key in ranked[:2]]
    unknown = fields["outlook"].unknown if board.measured else best_unknown(finalists, board.criteria, case, hinges)
    return fields | {"sensitivity": Sensitivity(weight_flip=flip, hinges=hinges, unknown=unknown)}


def _to_find_out(board: Board, winner: str) -> list[str]:
    """A requirement that the winner is not known to meet is the first action, whatever the editors wrote."""
    unknown = " and ".join(quoted(each.constraint) for each in board.unknown_requirements(winner))
    return [f"Find out whether “{board.nodes[winner].title}” meets {unknown}."] if unknown else []


def _from_branches(board: Board, winner: str) -> Synthesis:
    """Where no editor wrote, a tree's account is the winning branch, or with `merge_artifacts` all that survived."""
    others = [option for option in board.standing if option.id != winner] if board.merged else []
    kept = [winner, *(option.id for option in others)]
    below = [
        node for key in kept for node in board.nodes.values() if node.parent and board.lineage(node.id)[0].id == key
    ]
    plans = [claim.text for claim in board.claims.values() if claim.kind == "plan" and claim.option == winner]
    return Synthesis(
        summary=board.nodes[winner].proposal,
        landscape="\n".join(f"Also kept, “{option.title}”: {option.proposal}" for option in others),
        blind_spots=list(dict.fromkeys(node.title for node in below if node.kind == "risk")),
        action_items=list(dict.fromkeys([*(node.title for node in below if node.kind == "plan"), *plans])),
    )


def _left_out(scope: Scope) -> list[str]:
    plan, steps = scope.brief.plan, defaultdict[str, set[str]](set)
    for entry in scope.run.journal.entries:
        if entry.kind == "plan" and entry.result["limit"]:
            steps[entry.result["limit"]].add(entry.request["what"])
    left_out = [f"Left out to keep within {limit}: {'; '.join(sorted(steps[limit]))}." for limit in sorted(steps)]
    return [*(plan.notices if plan else ()), *left_out]


def _member(seat: Seat, fallback: str | None) -> Member:
    return Member(
        **{name: getattr(seat, name) for name in Member.model_fields.keys() - {"fallback"}}, fallback=fallback
    )


def _provenance(scope: Scope) -> Fields:
    board, brief, entries = scope.board, scope.brief, scope.run.journal.entries
    assignment = brief.casting
    seats = [*board.analysts, *board.editors, *board.roles.values()]
    asked = [entry for entry in entries if entry.kind == "model"]
    calls = Counter(entry.request["model"] for entry in paid_for(asked))
    models = [
        ModelUse(
            spec=spec,
            family=player.family,
            calls=calls[spec],
            note=player.note,
            stood_in_for=sorted({e.request.get("stands_in_for") for e in asked if e.request["model"] == spec} - {None}),
        )
        for spec, player in assignment.players.items()
        if any(entry.request["model"] == spec for entry in asked)
    ]
    arguing = [task.name for task in TASKS.values() if task.argues]
    voices = {e.request["model"] for e in asked if e.request["task"] in arguing and "error" not in e.result}
    stand_ins = [entry for entry in asked if "stands_in_for" in entry.request and "error" not in entry.result]
    paths = {entry.path for entry in stand_ins}
    replaced = {attempt.member for path, attempt in board.attempts.items() if f"{path}/fallback" in paths}
    replaced |= {"validator" for entry in stand_ins if entry.request["task"] == "verdicts"}
    reused = len(asked) - len(paid_for(asked))
    return {
        "evidence": brief.sources.locations,
        "folder": brief.sources.folder,
        "skipped": brief.sources.skipped,
        "protocol": brief.protocol.name,
        "preset": brief.preset.name if board.analysts and not brief.charter else "",
        "checker": assignment.by_role.get("validator", "") if assignment.checker == "chat" else assignment.checker,
        "members": [_member(seat, assignment.fallback if seat.name in replaced else None) for seat in seats],
        "models": models,
        "model_families": len({assignment.players[spec].family for spec in voices}),
        "notices": [
            *_left_out(scope),
            *board.notices,
            *([f"Calls reused from the forked run: {reused}."] * bool(reused)),
        ],
        "usage": usage_of(entries).model_copy(update={"tool_calls": len(board.tool_calls)}),
        "follow_up_of": brief.follow_up_of,
        "changes": brief.revision.changes if brief.revision else [],
        "forked_from": brief.revision.parent if brief.revision else None,
    }
