"""`moot classify` and `moot check-escalation`."""

from moot.cli.triage.console import outcome_line, show, task_text
from moot.errors import InputError
from moot.triage import classifier
from moot.triage.classes import Document

_SIMILAR_SHOWN = 3
_SWITCHES = {"--json": "json", "-v": "verbose", "--verbose": "verbose"}
_NUMBERS = {"-f": "file_count", "--file-count": "file_count", "--familiarity": "familiarity"}


def classify(arguments: list[str]) -> int:
    if (options := plain_options(arguments)) is None:
        from moot.cli.triage.parsers import parse

        options = vars(parse("classify", arguments))
    context = {name: options[name] for name in ("file_count", "familiarity", "weights")}
    if options["batch"] is not None:
        if options["text"]:
            raise InputError("Give either TEXT or --batch, not both.", code="usage")
        from moot.cli.triage.batch import classify_batch

        return classify_batch(options["batch"], context)
    result = classifier.classify(task_text(options["text"]), similar=_SIMILAR_SHOWN * options["verbose"], **context)
    show(result, verdict_lines(result) + (_workings(result) if options["verbose"] else []), as_json=options["json"])
    return 0


def plain_options(arguments: list[str]) -> Document | None:
    """The everyday command line, read without `argparse`, which costs more than classifying. None for any other."""
    options: Document = dict.fromkeys(("file_count", "familiarity", "weights", "batch"))
    options |= {"text": [], "json": False, "verbose": False}
    remaining = iter(arguments)
    for argument in remaining:
        if argument in _SWITCHES:
            options[_SWITCHES[argument]] = True
        elif name := _NUMBERS.get(argument):
            value = next(remaining, "")
            digits = value.replace(".", "", 1) if name == "familiarity" else value
            if not (digits.isascii() and digits.isdigit() and len(digits) <= 9):
                return None
            options[name] = float(value) if name == "familiarity" else int(value)
        elif argument.startswith("-"):
            return None
        else:
            options["text"].append(argument)
    return options


def verdict_lines(result: Document) -> list[str]:
    return [
        f"Class {result['class']} ({result['name']}): {result['process']}",
        f"  {result['reason']}",
        f"  Confidence {result['confidence']:.0%}, score {result['score']:.2f}",
    ]


def _workings(result: Document) -> list[str]:
    lines = ["", f"  {'signal':<15}value  weight  part"]
    for name, signal in result["signals"].items():
        lines.append(
            f"  {name:<15}{signal['value']:<7.2f}{signal['weight']:<8.0%}{signal['part']:<7.3f}{signal['note']}"
        )
    if estimate := result["estimate"]:
        lines += ["", f"The score follows your history, which suggests {estimate['effort']:g} {estimate['unit']}."]
    if result["similar"]:
        lines += ["", "Similar past tasks:", *map(outcome_line, result["similar"])]
    return lines


def check_escalation(arguments: list[str]) -> int:
    from moot.cli.triage.parsers import parse
    from moot.triage import escalation

    options = parse("check-escalation", arguments)
    advice = escalation.check_escalation(
        options.task_class, attempts=options.attempts, scope_grew=options.scope_grew, actual_files=options.actual_files
    )
    move = f"Go {advice['direction']} to" if advice["change"] else "Stay at"
    lines = [f"{move} class {advice['class']} ({advice['recommendation']}).", f"  {advice['reason']}"]
    show(advice, lines, as_json=options.json)
    return 0
