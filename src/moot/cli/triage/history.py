"""`moot outcome` and `moot recall`."""

from moot import triage
from moot.cli.triage.console import outcome_line, show, task_text
from moot.cli.triage.parsers import parse
from moot.errors import InputError
from moot.triage.classes import Document

_RECALLED = 10


def outcome(arguments: list[str]) -> int:
    options = parse("outcome", arguments)
    if options.source is not None:
        if options.text or options.effort:
            raise InputError("Give either TEXT with --effort, or --import, not both.", code="usage")
        result = triage.import_outcomes(options.source, effort_column=options.effort_column)
    elif options.text and options.effort:
        details = {"task_class": options.task_class, "files": options.files, "notes": options.notes}
        result = triage.record_outcome(task_text(options.text), options.effort, task_id=options.id, **details)
    else:
        raise InputError(
            'Give a task and its effort (`moot outcome "add login" --effort 2h`), or --import.', code="usage"
        )
    show(result, _stored_lines(result), as_json=options.json)
    return 0


def _stored_lines(result: Document) -> list[str]:
    lines = [f"Stored {result['stored']} outcome{'s' * (result['stored'] != 1)}; history holds {result['total']}."]
    if "effort_column" in result:
        lines.append(f"  Effort was read from {result['effort_column']!r}.")
    remarks = {"replaced": "replaced earlier ones", "unchanged": "already held", "skipped": "had no text or no effort"}
    lines += [f"  {result[key]} {remark}." for key, remark in remarks.items() if result.get(key)]
    model = result["model"]
    tested = ""
    if "correlation" in model:
        tested = f" (rank correlation {model['correlation']:.2f} against {model['prior_correlation']:.2f})"
    follows = "your history" if model["basis"] == "history" else "the prior"
    return [*lines, f"Scores follow {follows}: {model['reason']}{tested}."]


def recall(arguments: list[str]) -> int:
    options = parse("recall", arguments)
    limit = _RECALLED if options.limit is None and not options.json else options.limit
    found = triage.recall(" ".join(options.query), limit=limit)
    show(found, [*map(outcome_line, found)] or ["No past outcome matches."], as_json=options.json)
    return 0
