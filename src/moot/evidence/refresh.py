"""Bringing the cache up to date with a file or folder, reading only what has changed."""

import hashlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from moot.evidence.cache import Cache, FileState
from moot.evidence.readers import formats
from moot.evidence.readers.blocks import UnreadableError, listing
from moot.evidence.readers.packing import Excerpt
from moot.evidence.skipped import MASKED, STILL_USED
from moot.evidence.snapshot import Snapshot
from moot.evidence.walk import Found
from moot.journal.redaction import masked_words

TICK_NS = 2 * 10**9
"""The coarsest clock of a common file system (FAT). Two edits within one tick can leave the same times."""

_MASKS_NAMED = 8
_BATCH_FILES = 2_000
_BATCH_CHARACTERS = 8_000_000

Mask = Callable[[str], str]


def refresh(
    cache: Cache, root: str, files: list[Found], mask: Mask, progress: Callable[[str], None]
) -> Iterator[FileState]:
    known = cache.states(root)
    states: list[FileState] = []
    snapshots: list[Snapshot] = []
    characters = 0
    for count, file in enumerate(files, 1):
        state = known.pop(file.source, None)
        if state is None or state.stamp != _stamp(file):
            state, snapshot = _read(file, state, mask)
            states.append(state)
            if snapshot:
                snapshots.append(snapshot)
                characters += snapshot.characters
            if len(states) >= _BATCH_FILES or characters > _BATCH_CHARACTERS:
                cache.save(snapshots, root, states)
                progress(f"Read {count:,} of {len(files):,} files")
                states, snapshots, characters = [], [], 0
        yield state
    if states or known:
        cache.save(snapshots, root, states)
        cache.tidy(root, vanished=list(known))


def take_snapshot(data: bytes, name: str, source: str, mask: Mask) -> tuple[Snapshot | None, str]:
    """The snapshot, if anything could be read, and what was left out and why."""
    gaps: list[str] = []
    masked: list[str] = []
    has_masked = False

    def watched(text: str) -> str:
        nonlocal has_masked
        result = mask(text)
        has_masked = has_masked or result != text
        return result

    def excerpts() -> Iterator[Excerpt]:
        for excerpt in formats.excerpts(data, name, source, mask=watched, gaps=gaps):
            if has_masked:
                masked.extend(f"{words} ({excerpt.place})" for words in masked_words(excerpt.text))
            yield excerpt

    try:
        snapshot = Snapshot.of(excerpts())
    except UnreadableError as error:
        return None, str(error)
    if has_masked:
        gaps.append(f"{MASKED}: {listing(masked, _MASKS_NAMED) or 'in a heading or name'}")
    return snapshot, STILL_USED + "; ".join(gaps) if gaps else ""


def _stamp(file: Found) -> str:
    status = file.status
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _read(file: Found, before: FileState | None, mask: Mask) -> tuple[FileState, Snapshot | None]:
    if file.status.st_size > formats.MAX_FILE_BYTES:
        return FileState(file.source, _stamp(file), "", "", formats.TOO_LARGE), None
    now = time.time_ns()
    settled = all(abs(now - changed) > TICK_NS for changed in (file.status.st_mtime_ns, file.status.st_ctime_ns))
    stamp = _stamp(file) if settled else ""
    try:
        data = Path(file.path).read_bytes()
    except OSError as error:
        return FileState(file.source, "", "", "", f"unreadable: {error.strerror}"), None
    content = hashlib.sha256(data).hexdigest()
    if before and before.content == content:
        return before._replace(stamp=stamp), None
    snapshot, reason = take_snapshot(data, file.source, file.source, mask)
    return FileState(file.source, stamp, content, snapshot.digest if snapshot else "", reason), snapshot
