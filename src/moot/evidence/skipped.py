"""Telling a file that was left out from one that was read in part. A record lists both as skipped."""

from moot.record.evidence import SkippedFile

MASKED = "secrets were masked"
STILL_USED = "still used, but "


def is_used(file: SkippedFile) -> bool:
    return file.reason.startswith(STILL_USED)


def skip_notice(file: SkippedFile) -> str:
    return f"{file.source} is {file.reason}" if is_used(file) else f"Skipped {file.source}: {file.reason}"
