"""Rank statistics."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import correlation


def ranks(values: Sequence[float]) -> list[float]:
    """Each value's place from 0 to 1. Ties share the middle of their places."""
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 / len(values) for value in values]


def spearman(first: Sequence[float], second: Sequence[float]) -> float:
    """0 where either side does not vary."""
    if len(set(first)) < 2 or len(set(second)) < 2:
        return 0.0
    return correlation(ranks(first), ranks(second))
