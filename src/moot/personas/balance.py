"""The balance rule: at least 40% women and 40% men among those with a gender, or the nearest that the size allows."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from moot.personas.schema import Persona


class Headcount(NamedTuple):
    women: int
    men: int
    others: int

    def add(self, gender: str | None, count: int) -> "Headcount":
        return Headcount(
            self.women + count * (gender == "female"),
            self.men + count * (gender == "male"),
            self.others + count * (gender is None),
        )


def headcount(personas: Iterable[Persona]) -> Headcount:
    genders = [persona.gender for persona in personas]
    return Headcount(genders.count("female"), genders.count("male"), genders.count(None))


def shortfall(women: int, men: int) -> int:
    """How many seats the smaller group lacks. Only one seat or three cannot be split 40/40, and get the nearest."""
    seats = women + men
    return max(0, min((2 * seats + 4) // 5, seats // 2) - min(women, men))


@lru_cache(maxsize=4096)
def least_shortfall(seated: Headcount, available: Headcount, seats: int) -> int:
    """The best balance that filling `seats` more seats from `available` can still reach."""
    outcomes = []
    for others in range(min(seats, available.others) + 1):
        gendered = seats - others
        fewest, most = max(0, gendered - available.men), min(gendered, available.women)
        if fewest <= most:
            evening_out = (seated.men + gendered - seated.women) // 2
            women = min(max(evening_out, fewest), most)
            outcomes.append(shortfall(seated.women + women, seated.men + gendered - women))
    return min(outcomes)
