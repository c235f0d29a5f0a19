"""Settings of the model that depend on the processor and on how busy it is."""

import os
import platform
import sys
from pathlib import Path

CPU_INFO = Path("/proc/cpuinfo")


def quantisation() -> str:
    """On x86 the library's 8-bit code is quick only with VNNI. Without it, 6 bits are four times as fast."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "Q8_0"
    try:
        return "Q8_0" if "avx512_vnni" in CPU_INFO.read_text(encoding="utf-8").split() else "Q6K"
    except OSError:
        return "Q6K"


def environment() -> dict[str, str]:
    """The library takes these settings from the environment alone."""
    settings = {}
    if sys.platform != "win32":
        # Its threads spin while they wait for each other, so on a busy machine one is far faster than several.
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        idle = cores - int(os.getloadavg()[0])
        if idle <= cores // 2:
            settings["RAYON_NUM_THREADS"] = str(max(1, idle))
    return {**settings, **os.environ, "RUST_LOG": "off"}
