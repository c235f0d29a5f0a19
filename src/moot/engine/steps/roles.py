"""Seats for the roles that no persona plays."""

from moot.engine.brief import Seat
from moot.engine.context import Scope
from moot.protocols.schema import ROLES


def seat_for_role(scope: Scope, role: str) -> Seat:
    model = scope.brief.casting.model_for(role, ROLES.index(role) if role in ROLES else 0)
    return scope.board.roles.setdefault(role, Seat(name=role, role=role, model=model))
