"""Naming this process so that another on the same machine can tell whether it has died."""

import os
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path
from uuid import uuid4


def new_holder() -> str:
    """A name for one holding of a lease: host, PID namespace, PID, the process's start time and a nonce."""
    pid = os.getpid()
    return f"{_machine()}|{pid}|{_start_time(pid) or ''}|{uuid4().hex[:12]}"


def describe(holder: str) -> str:
    machine, pid, _, _ = holder.rsplit("|", 3)
    return f"process {pid} on {machine.partition('|')[0]}"


def has_died(holder: str) -> bool:
    """True only when certain. Of another machine or container nothing is known, so its lease must expire."""
    machine, pid, started, _ = holder.rsplit("|", 3)
    if machine != _machine() or os.name != "posix":
        return False
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    return _start_time(int(pid)) not in (None, started)


@cache
def _machine() -> str:
    """Containers can share a host name and not their PIDs."""
    namespace = ""
    with suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        namespace = f"{boot}:{Path('/proc/self/ns/pid').stat().st_ino}"
    return f"{socket.gethostname()}|{namespace}"


def _start_time(pid: int) -> str | None:
    """Tells a process from a later one with its PID, and from its own zombie. None where there is no /proc."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return None
    return "dead" if fields[0] in (b"Z", b"X") else fields[19].decode()
