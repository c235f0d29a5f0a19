"""The council's log in this machine's store."""

from moot.decisions.governance import Log
from moot.decisions.store import Decisions
from moot.runtime.config import load_config
from moot.runtime.home import store
from moot.runtime.redactors import redactor_for


def council_log() -> Log:
    return Log(Decisions(store()), redactor_for(load_config().redact))
