"""Moot gives each decision the thought it deserves.

The names in `__all__` here, and in `moot.triage`, are the public API. Every other module is private.
"""

__version__ = "0.1.0"

# Not from `typing`, whose import alone would slow every command down.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from moot.api import deliberate, deliberate_async, fork, replay, report, resume, resume_async, verify
    from moot.errors import InputError, MootError, RunError
    from moot.record.gates import Answer
    from moot.record.record import Record
    from moot.triage import classify

__all__ = [
    "Answer",
    "InputError",
    "MootError",
    "Record",
    "RunError",
    "classify",
    "deliberate",
    "deliberate_async",
    "fork",
    "replay",
    "report",
    "resume",
    "resume_async",
    "verify",
]

_OUTSIDE_THE_API_MODULE = {
    "Answer": "record.gates",
    "InputError": "errors",
    "MootError": "errors",
    "Record": "record.record",
    "RunError": "errors",
    "classify": "triage",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(__import__(f"{__name__}.{_OUTSIDE_THE_API_MODULE.get(name, 'api')}", fromlist=[name]), name)
