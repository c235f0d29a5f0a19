"""Each preset's calls and sequential waves with every round forced, and a panel's bill over 200 kB of evidence.

The provider answers at the length that the prompts ask for, keeps three members in dissent where it can, and bills as
Anthropic's cache does. Run as `python -m benchmarks.budgets`. Exits 1 if a preset is over its budget.
"""

import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import moot
from benchmarks.provider import Call, LoopbackProvider, fill
from tests.support.panel import NOTHING_BY_DEFAULT

QUESTION = "Should we move our job queue from PostgreSQL to Redis?"
EVIDENCE = Path(__file__).parents[1] / "examples" / "job-queue"
DELAY = 1.0
# preset: analysts, rounds, then the most calls and waves
BUDGETS = {"quick": (3, 1, 6, 3), "balanced": (5, 2, 18, 7), "deep": (8, 3, 33, 9)}
LARGE_EVIDENCE = 200_000
WORDS_OF_A_REPLY = 900
"""About what a strong model writes on a hard case."""
SENTENCE = "This weighs the risk of losing a job against the room to grow, as seen from seat {} of the panel. "


def reply(call: Call, analysts: int, seats: dict[str, int]) -> dict[str, Any]:
    """A seat is told by its method, since all may be played by one model."""
    method = re.search("Your method: .*", call.prompt)
    seat = seats.setdefault(method[0], len(seats)) if method and call.task == "ballot" else 0
    prose = SENTENCE.format("abcdefgh"[seat])
    whole = prose * (WORDS_OF_A_REPLY // len(prose.split()))
    answer = fill(call.schema)
    answer |= {key: [] for key in (*NOTHING_BY_DEFAULT, "claims") if key in answer}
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
        claims = _claims(call, seat, fill(call.schema)["claims"][0])
        position = prose * 20 if "your last position" in call.prompt else whole
        answer |= {"position": position, "claims": claims, "concerns": [], "reason": prose * 4}
        answer["option"] = options[dissents]
    elif call.task == "synthesis":
        points = [f"{prose}({letter})" for letter in "abc"]
        answer |= dict.fromkeys(("tensions", "blind_spots", "action_items"), points) | {"advice": whole + prose * 15}
    elif call.task == "first_answer":
        answer["answer"] = whole
    elif call.task == "fairness":
        answer["fair"] = False
    return answer


def _claims(call: Call, seat: int, model: dict[str, Any]) -> list[dict[str, Any]]:
    passages = re.findall(r'<data id="([^"]+)"[^>]*>\n([^\n]+?[.\n])\s', call.prompt)
    chosen = [passages[(seat * 3 + step) % len(passages)] for step in range(4)]
    return [model | {"text": text, "citations": [{"passage": key, "quote": text}]} for key, text in chosen]


def played(preset: str, evidence: Path) -> LoopbackProvider:
    analysts, rounds, *_ = BUDGETS[preset]
    seats: dict[str, int] = {}
    with LoopbackProvider(DELAY, lambda call: reply(call, analysts, seats)) as provider:
        os.environ.update(OPENROUTER_BASE_URL=provider.url, OPENROUTER_API_KEY="loopback")
        options = {"preset": preset, "rounds": rounds, "checker": "none", "memory": False, "context_tokens": 200_000}
        record = moot.deliberate(QUESTION, evidence=evidence, model="openrouter:seat", **options)
    if record.abstained or len(record.ballots) != analysts * rounds:
        raise SystemExit(f"{preset} did not hold every round: {record.abstained}")
    return provider


def large_evidence(folder: Path) -> Path:
    text = "\n\n".join(file.read_text(encoding="utf-8") for file in sorted(EVIDENCE.iterdir()))
    folder.mkdir()
    for number in range(LARGE_EVIDENCE // len(text) + 1):
        (folder / f"site-{number}.md").write_text(text.replace("\n\n", f" (Site {number})\n\n"), encoding="utf-8")
    return folder


def main() -> int:
    over = False
    with tempfile.TemporaryDirectory() as home:
        os.environ["MOOT_HOME"] = home
        for preset, (_, _, calls, waves) in BUDGETS.items():
            provider = played(preset, EVIDENCE)
            print(f"{preset:<9} {len(provider.calls)} calls (at most {calls}), {provider.waves} waves ({waves})")
            over |= len(provider.calls) > calls or provider.waves > waves
        provider = played("balanced", folder := large_evidence(Path(home, "large")))
        once = sum(len(file.read_text(encoding="utf-8")) for file in folder.iterdir()) / 4
        print(
            f"Input bill of two rounds over {once * 4:,.0f} characters: {provider.input_bill / once:.1f} times one call"
        )
    return over


if __name__ == "__main__":
    sys.exit(main())
