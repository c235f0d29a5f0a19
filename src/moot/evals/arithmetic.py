"""Votes into a forecast, forecasts into scores, and how far those can be trusted."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist, fmean

from moot.record.record import Usage

Vote = tuple[str, float | None]
"""An option, and the confidence given with it."""

_Z = NormalDist().inv_cdf(0.975)


def plurality(votes: Sequence[Vote]) -> str | None:
    """The option with most votes. A tie goes to the greater summed confidence, and then to the earlier vote."""

    def backing(option: str) -> tuple[int, float]:
        confidences = [confidence or 0.0 for chosen, confidence in votes if chosen == option]
        return len(confidences), math.fsum(confidences)

    return max((option for option, _ in votes), key=backing, default=None)


def chances_from(votes: Sequence[Vote], options: Sequence[str]) -> dict[str, float]:
    """Each vote gives its confidence to its option, and the rest evenly to the others. No vote knows nothing."""

    def share(option: str, chosen: str, confidence: float | None) -> float:
        sure = 1.0 if confidence is None else confidence
        return sure if option == chosen else (1 - sure) / (len(options) - 1)

    return proportions({option: math.fsum(share(option, *vote) for vote in votes) for option in options})


def proportions(amounts: Mapping[str, float]) -> dict[str, float]:
    total = math.fsum(max(amount, 0) for amount in amounts.values())
    return {key: round(max(amount, 0) / total if total else 1 / len(amounts), 6) for key, amount in amounts.items()}


def brier(chances: Mapping[str, float], answer: str) -> float:
    """Halved, so that it runs from 0 to 1, and with two options is the usual score of a yes-or-no forecast."""
    return math.fsum((chance - (option == answer)) ** 2 for option, chance in chances.items()) / 2


def mean_brier(forecasts: Iterable[tuple[Mapping[str, float], str]]) -> float:
    return round(fmean(brier(chances, answer) for chances, answer in forecasts), 4)


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """At 95%. Unlike the normal interval it stays honest with few cases, and at 0% or 100%."""
    centre = (right + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(right * (total - right) / total + _Z**2 / 4) / (total + _Z**2)
    return round(max(0.0, centre - reach), 4), round(min(1.0, centre + reach), 4)


def sign_test(wins: int, losses: int) -> float:
    """The chance of so uneven a split if neither way were better: McNemar's exact test, two-sided."""
    differing = wins + losses
    tail = sum(math.comb(differing, count) for count in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / (1 << differing))


def total_usage(usages: Iterable[Usage]) -> Usage:
    listed = list(usages)
    costs = [usage.cost_usd for usage in listed if usage.cost_usd is not None]
    counts = {name: sum(getattr(usage, name) for usage in listed) for name in Usage.model_fields if name != "cost_usd"}
    return Usage(**counts, cost_usd=round(math.fsum(costs), 8) if len(costs) == len(listed) else None)
