"""Calls, sequential waves and prompt characters of each preset, with every round forced, against its budget.

The provider answers at the length that the prompts ask for, and keeps three members in dissent where it can.
Run as `python -m benchmarks.budgets`. Exits 1 if a preset is over its budget.
"""

import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import moot
from benchmarks.provider import Call, LoopbackProvider, fill

QUESTION = "Should we move our job queue from PostgreSQL to Redis?"
EVIDENCE = Path(__file__).parents[1] / "examples" / "job-queue"
DELAY = 1.0
# preset: analysts, rounds, then the most calls, waves and prompt characters
BUDGETS = {"quick": (3, 1, 5, 3, 20_000), "balanced": (5, 2, 16, 6, 80_000), "deep": (8, 3, 31, 8, 200_000)}
SENTENCE = "This weighs the risk of losing a job against the room to grow, as seen from seat {} of the panel. "


def reply(call: Call, analysts: int) -> dict[str, Any]:
    seat = int(call.model.removeprefix("seat"))
    prose = SENTENCE.format("abcdefgh"[seat])
    answer = fill(call.schema)
    if call.task == "frame":
        answer |= {
            "question": QUESTION,
            "options": ["Stay on PostgreSQL", "Move to Redis"],
            "criteria": ["reliability", "cost", "capacity", "operations"],
            "topics": ["data loss", "cost", "growth", "skills"],
            "queries": ["queue throughput", "lost jobs"],
        }
    elif call.task == "ballot":
        options = call.schema["properties"]["option"]["enum"]
        dissents = seat < min(3, (analysts - 1) // 2)
        answer |= {"claims": _claims(call, seat, answer["claims"][0]), "concerns": [], "reason": prose * 4}
        answer["option"] = options[dissents]
    elif call.task == "synthesis":
        points = [f"{prose}({letter})" for letter in "abcd"]
        answer = dict.fromkeys(answer, points) | {"summary": prose * 3, "landscape": prose * 6}
    return answer


def _claims(call: Call, seat: int, model: dict[str, Any]) -> list[dict[str, Any]]:
    passages = re.findall(r'<data id="([^"]+)"[^>]*>\n([^\n]+?[.\n])\s', call.prompt)
    chosen = [passages[(seat * 3 + step) % len(passages)] for step in range(4)]
    return [model | {"text": text, "citations": [{"passage": key, "quote": text}]} for key, text in chosen]


def measure(preset: str) -> tuple[int, int, int]:
    analysts, rounds, *_ = BUDGETS[preset]
    with LoopbackProvider(DELAY, lambda call: reply(call, analysts)) as provider:
        os.environ.update(OPENAI_BASE_URL=provider.url, OPENAI_API_KEY="loopback")
        models = [f"openai:seat{seat}" for seat in range(analysts)]
        record = moot.deliberate(
            QUESTION, evidence=EVIDENCE, preset=preset, rounds=rounds, model=models, checker="none", memory=False
        )
    if record.abstained or len(record.ballots) != analysts * rounds:
        raise SystemExit(f"{preset} did not hold every round: {record.abstained}")
    return len(provider.calls), provider.waves, provider.prompt_characters


def main() -> int:
    size = sum(len(file.read_text(encoding="utf-8")) for file in EVIDENCE.iterdir())
    print(f"Evidence: {size:,} characters. Each figure is followed by its budget.")
    over = False
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = home
        for preset, (_, _, *budget) in BUDGETS.items():
            pairs = list(zip(measure(preset), budget, strict=True))
            cells = (f"{got:,} ({most:,})" for got, most in pairs)
            print("{:<9} calls {:<8} waves {:<6} prompt characters {}".format(preset, *cells))
            over |= any(got > most for got, most in pairs)
    return over


if __name__ == "__main__":
    sys.exit(main())
