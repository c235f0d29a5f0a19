"""The claim checker's accuracy, measured through `moot verify --batch`."""

import argparse
import json
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

SETS = ("scifact", "fever_symmetric")


def statuses(rows: list[dict[str, Any]], checker: str) -> list[str]:
    """The labels stay behind: the command sees only what a user would give it."""
    batch = "".join(json.dumps({key: row[key] for key in ("id", "claim", "evidence")}) + "\n" for row in rows)
    command = [sys.executable, "-m", "moot", "verify", "--batch", "-", "--checker", checker]
    printed = subprocess.run(command, input=batch, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line)["status"] for line in printed.splitlines()]


def measure(rows: list[dict[str, Any]], checker: str) -> dict[str, Any]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    outcomes = list(zip((row["label"] for row in rows), statuses(rows, checker), strict=True))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    true = [status == "supported" for label, status in outcomes if label == "supported"]
    false = [status == "supported" for label, status in outcomes if label != "supported"]
    recall, accepted = sum(true) / len(true), sum(false) / len(false)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {
        "rows": len(rows),
        "balanced_accuracy": round((recall + 1 - accepted) / 2, 3),
        "true_claims_supported": round(recall, 3),
        "false_claims_supported": round(accepted, 3),
        "cpu_seconds_per_claim": round(seconds / len(rows), 3),
        "label_as_status": dict(sorted(Counter(" as ".join(outcome) for outcome in outcomes).items())),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--checker", default="local")
    parser.add_argument("--set", choices=SETS, action="append", dest="sets", help="default: both")
    parser.add_argument("--part", default="1/1", metavar="K/N", help="only every Nth row, from the Kth")
    options = parser.parse_args()
    first, step = map(int, options.part.split("/"))
    for name in options.sets or SETS:
        lines = (options.data / "claims" / f"{name}.jsonl").read_bytes().splitlines()
        rows = [json.loads(line) for line in lines[first - 1 :: step]]
        print(json.dumps({"set": name, **measure(rows, options.checker)}), flush=True)


if __name__ == "__main__":
    main()
