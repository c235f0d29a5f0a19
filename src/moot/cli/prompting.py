"""Putting a gate to the person at the terminal."""

import asyncio
import sys
import threading
from contextlib import suppress
from typing import Any

from moot.cli.flags import weights_from
from moot.cli.output import note
from moot.cli.progress import Display
from moot.engine.answers import checked_answer
from moot.engine.brief import Brief
from moot.errors import InputError
from moot.record.gates import Answer, Gate

# What can be typed before the choice: the word, the answer's field, and its argument.
_COMMANDS = {
    "say": ("text", "TEXT"),
    "veto": ("veto", "OPTION"),
    "constraint": ("constraints", "TEXT"),
    "weights": ("weights", "NAME=W,..."),
    "accept": ("accept", "OBJECTION"),
    "team": ("members", "NAME, NAME, ..."),
    "concern": ("concerns", "TOPIC"),
}


class Prompter:
    def __init__(self, brief: Brief, display: Display, timeout: float | None) -> None:
        self._brief, self._display, self._timeout = brief, display, timeout

    async def __call__(self, gate: Gate) -> Answer | None:
        """None, so that the run waits, if time runs out or input ends: neither is approval."""
        self._display.pause()
        try:
            return await asyncio.wait_for(self._converse(gate), self._timeout)
        except (TimeoutError, EOFError):
            note("\nNo answer, so the run waits.")
            return None

    async def _converse(self, gate: Gate) -> Answer | None:
        voting = gate.kind == "ballot"
        commands = {w: c for w, c in _COMMANDS.items() if c[0] in gate.accepts and not (voting and w == "team")}
        note(f"\n{gate.members[0]}: {gate.prompt}" if voting else f"\n{gate.prompt}")
        note(f"First, if you like: {' | '.join(f'{word} {argument}' for word, (_, argument) in commands.items())}")
        note(f"Then: {' | '.join(gate.choices)} | later{'' if voting else '   (Enter approves)'}")
        fields: dict[str, Any] = {}
        while (line := await _read_line()) != "later":
            word, _, rest = line.partition(" ")
            try:
                if word in commands and rest:
                    changed = fields | _field(commands[word][0], rest, fields)
                    checked_answer(gate, Answer(choice="abort", **changed), self._brief)
                    fields = changed
                elif gate.kind == "intake" and line and line not in gate.choices:
                    return checked_answer(gate, Answer(text=line), self._brief)
                else:
                    choice = "approve" if not voting and line.lower() in ("", "y", "yes") else line
                    return checked_answer(gate, Answer(choice=choice, **fields), self._brief)
            except InputError as error:
                note(error.message)
        return None


def _field(name: str, text: str, so_far: dict[str, Any]) -> dict[str, Any]:
    if name == "text":
        return {name: text}
    if name == "weights":
        return {name: weights_from([text])}
    if name == "members":
        return {name: [member.strip() for member in text.split(",") if member.strip()]}
    return {name: [*so_far.get(name, []), text.strip()]}


async def _read_line() -> str:
    """On a daemon thread, which unlike an executor's does not hold up the exit after a time-out."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        # Unbuffered, since a buffered reader's lock would still be held when Python shuts down.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as terminal, suppress(RuntimeError):
            loop.call_soon_threadsafe(lines.put_nowait, terminal.readline())

    print("> ", end="", file=sys.stderr, flush=True)
    threading.Thread(target=read, daemon=True).start()
    if not (line := await lines.get()):
        raise EOFError
    return line.decode(sys.stdin.encoding, errors="replace").strip()
