"""`moot classify --batch`."""

import json
import re

from moot.triage.classes import Document
from moot.triage.classifier import classify
from moot.triage.decoding import json_rows, read_text
from moot.triage.errors import TriageError


def classify_batch(path: str, context: Document) -> int:
    """Nothing is printed until every row has been read, so a bad row never leaves half a result."""
    lines = []
    for number, (where, row) in enumerate(json_rows(read_text(path), path), 1):
        try:
            if not isinstance(text := row.get("text"), str):
                raise TriageError('There is no "text" that holds the task as a string.')
            files = _file_count(row.get("files"))
            known: Document = context if files is None else context | {"file_count": files}
            result = classify(text, **known)
        except TriageError as error:
            raise TriageError(f"{where}: {error.message}") from error
        answer = {key: result[key] for key in ("class", "score", "confidence")}
        lines.append(json.dumps({"id": row.get("id", number), **answer}) + "\n")
    print("".join(lines), end="")
    return 0


def _file_count(files: object) -> int | None:
    if files in (None, ""):
        return None
    if isinstance(files, list):
        return len(files)
    if match := re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", str(files).strip()):
        return int(match[1])
    raise TriageError(f'"files" is {files!r}, but should be a count or a list of paths.')
