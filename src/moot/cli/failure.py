"""How an error reaches the user. Standard library only."""

import sys

from moot.errors import MootError
from moot.files.printable import printable


def fail(error: MootError, *, as_json: bool) -> int:
    print(f"Error: {printable(error.message)}", file=sys.stderr)
    if as_json:
        import json

        run = {"run_id": run_id, "status": "failed"} if (run_id := getattr(error, "run_id", None)) else {}
        print(json.dumps({"error": {"code": error.code, "message": error.message}, **run}))
    return error.exit_code
