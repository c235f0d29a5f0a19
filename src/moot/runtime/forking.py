"""A new run from an old one's pins, with something changed. Calls whose input is the same are not paid for again."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from moot.engine.answers import checked_weights, one_of
from moot.engine.brief import Brief, Casting, Revision
from moot.errors import InputError
from moot.record.record import Record
from moot.runtime.briefing import Briefing
from moot.runtime.casting import cast, require_players
from moot.runtime.home import store
from moot.runtime.options import LimitOptions, Location, configured, limits_of, lines_of, listed
from moot.runtime.redactors import redactor_for
from moot.runtime.runs import brief_of, stored_record
from moot.runtime.sources import collected, open_library


class ForkOptions(LimitOptions, total=False):
    """Each is the flag of `moot fork` with the same name."""

    weights: Mapping[str, float]
    evidence: Location | Sequence[Location]
    options: Sequence[str]
    without_options: Sequence[str]
    constraints: Sequence[str]
    model: str | Sequence[str] | None
    role_models: Mapping[str, str]
    checker: str | None
    yes: bool


def prepare_fork(parent: str, options: ForkOptions, note: Callable[[str], None]) -> Briefing:
    config = configured(options, ForkOptions)
    brief, record = brief_of(store().pins(parent)), stored_record(parent)
    if record is None or (not record.framed_question and not record.options and not record.ballots):
        raise InputError(f"Run {parent} has not got far enough to be forked. Resume it first.")
    redactor = redactor_for(brief.redact)
    sources = brief.sources
    library = open_library(sources, redactor, note)
    if locations := listed(options.get("evidence")):
        sources = collected(
            sources.model_copy(update={"locations": locations, "folder": str(Path.cwd())}), library, note
        )
    else:
        library.restore(sources.files, store().snapshot)
    casting = _recast(brief, options, note)
    given = {name: value for name, value in limits_of(config, options) if options.get(name) is not None}
    limits = brief.limits.model_copy(update=given)
    require_players(casting, priced=limits.max_cost is not None)
    change = {
        "sources": sources,
        "casting": casting,
        "limits": limits,
        "constraints": [*brief.constraints, *lines_of(options.get("constraints"), "constraint")],
        "yes": brief.yes or options.get("yes", False),
    }
    return Briefing(brief.model_copy(update=change | _revised(brief, record, options)), library, redactor)


def _recast(brief: Brief, options: ForkOptions, note: Callable[[str], None]) -> Casting:
    old = brief.casting
    if not (options.get("model") or options.get("role_models") or options.get("checker")):
        return old
    kept = {role: spec for role, spec in old.by_role.items() if not options.get("model") or role == "validator"}
    roles = {**kept, **(options.get("role_models") or {})}
    checker = options.get("checker") or roles.get("validator", old.checker)
    given = {"model": options.get("model") or old.models, "role_models": roles, "checker": checker}
    same = {"fallback": old.fallback, "temperature": old.temperature, "max_output_tokens": old.max_output_tokens}
    seated = [seat.model for seat in brief.charter if seat.model]
    casting, why = cast(configured(given).model_copy(update=same), brief.protocol, named=True, others=seated)
    note(why)
    return casting


def _revised(brief: Brief, record: Record, options: ForkOptions) -> dict[str, Any]:
    earlier = brief.revision or Revision(parent=record.run_id)
    titles = {name: option.title for option in record.options for name in (option.id, option.title)}
    added = lines_of(options.get("options"), "option")
    removed = [titles[one_of(name, list(titles), "option")] for name in listed(options.get("without_options"))]
    weights = checked_weights(options.get("weights") or {})
    if (added or weights) and record.kind != "choice":
        raise InputError("This run chose among no options, so it has none to add to, and no weights.")
    if twice := [title for title in added if title.casefold() in map(str.casefold, titles)]:
        raise InputError(f"The run already has the option {twice[0]!r}.")
    criteria = {criterion.name.casefold(): criterion.name for criterion in record.criteria}
    weights = {criteria.get(name.casefold(), name): weight for name, weight in weights.items()}
    # A new criterion has no claims yet, so the work must be done again under it.
    anew = bool(weights.keys() - criteria.values())
    revision = Revision(
        parent=record.run_id,
        added_options=[*earlier.added_options, *added],
        removed_options=[*earlier.removed_options, *removed],
        weights={} if anew else weights or earlier.weights,
    )
    return {"revision": revision, "weights": weights if anew else brief.weights}
