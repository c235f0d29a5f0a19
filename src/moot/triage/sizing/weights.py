"""How much each signal counts."""
# ruff: noqa: PTH113, PTH118

import os

from moot.triage.errors import TriageError
from moot.triage.places import data_folder, repository_root

DEFAULT_WEIGHTS = {
    "word_count": 0.15,
    "keywords": 0.25,
    "file_count": 0.20,
    "reversibility": 0.15,
    "familiarity": 0.15,
    "uncertainty": 0.10,
}


def resolve(overrides: dict[str, float] | None, folder: str) -> dict[str, float]:
    """The defaults, under the user's settings, the project's and then the caller's, scaled to sum to 1."""
    weights = dict(DEFAULT_WEIGHTS)
    for base in (data_folder(), os.path.join(repository_root(folder) or folder, ".moot")):
        if os.path.isfile(path := os.path.join(base, "triage.json")):
            weights |= _checked(_read(path), path)
    weights |= _checked(overrides or {}, "weights")
    if not (total := sum(weights.values())):
        raise TriageError("Every weight is 0. Give at least one signal a weight above 0.")
    return {name: weight / total for name, weight in weights.items()}


def _read(path: str) -> object:
    from moot.triage.decoding import parse_json, read_text

    settings = parse_json(read_text(path), path)
    return settings.get("weights") if isinstance(settings, dict) else None


def _checked(weights: object, source: str) -> dict[str, float]:
    if not isinstance(weights, dict):
        raise TriageError(f'{source} should look like {{"weights": {{"keywords": 0.4}}}}.')
    for name, weight in weights.items():
        if name not in DEFAULT_WEIGHTS:
            raise TriageError(f"{source}: there is no signal {name!r}. The signals are {', '.join(DEFAULT_WEIGHTS)}.")
        if not isinstance(weight, int | float) or not 0 <= weight <= 1000:
            raise TriageError(f"{source}: the weight of {name} is {weight!r}, but must be a number from 0 to 1000.")
    return weights
