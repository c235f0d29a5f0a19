"""Does a small player pick the option that the evidence favours?

Each case is deliberated as written, with its options swapped, and with its evidence reversed.
Run as `python -m benchmarks.local_cases [--model extractive] [--set development|held-out]`.
"""

import argparse
import os
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

import moot
from benchmarks.local_case_sets import DEVELOPMENT, Case
from benchmarks.local_held_out import HELD_OUT

SETS = {"development": DEVELOPMENT, "held-out": HELD_OUT}
VARIANTS = {"as written": (False, False), "options swapped": (True, False), "evidence reversed": (False, True)}


def outcome(case: Case, model: str, checker: str, *, swapped: bool, reverse: bool) -> str:
    order = slice(None, None, -1 if swapped else 1)
    first, second = case.names[order]
    winner, loser = case.names[::-1] if reverse else case.names
    titles = [case.title.format(name) for name in case.names] if isinstance(case.title, str) else case.title
    evidence = case.against if reverse and case.against else case.evidence
    with tempfile.TemporaryDirectory() as folder:
        _, *parts = re.split(r"(?m)^== (.+)\n", f"== notes.md\n{evidence.format(W=winner, L=loser)}")
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            if text:
                Path(folder, name).write_text(text, encoding="utf-8")
        record = moot.deliberate(
            case.question.format(A=first, B=second),
            options=titles[order] if case.title else [],
            evidence=[folder],
            model=model,
            preset="quick",
            checker=checker,
            yes=True,
        )
    if record.recommendation is None or record.recommendation.option is None:
        return "no pick"
    title = next(option.title for option in record.options if option.id == record.recommendation.option)
    right = title.startswith(winner) if case.against else winner.casefold() in title.casefold()
    return "right" if right else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--checker", default="none")
    parser.add_argument("--set", choices=SETS, action="append", dest="sets")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = home
        for name in arguments.sets or SETS:
            report(name, arguments.model, arguments.checker)


def report(name: str, model: str, checker: str) -> None:
    totals: dict[str, Counter[str]] = {variant: Counter() for variant in VARIANTS}
    for case in SETS[name]:
        started = time.perf_counter()
        outcomes = {
            variant: outcome(case, model, checker, swapped=swapped, reverse=reverse)
            for variant, (swapped, reverse) in VARIANTS.items()
        }
        for variant, result in outcomes.items():
            totals[variant][result] += 1
        print(f"{case.field:14} {', '.join(outcomes.values()):28} {time.perf_counter() - started:.0f} s", flush=True)
    for variant, counts in totals.items():
        print(f"{name}, {variant}: {counts['right']} of {counts.total()} right, {counts['wrong']} wrong", flush=True)


if __name__ == "__main__":
    main()
