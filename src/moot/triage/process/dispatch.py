"""Giving each independent task its own worktree, and running a command in each."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from moot.triage.classes import Document
from moot.triage.errors import TriageError
from moot.triage.process.campaign import Campaign
from moot.triage.process.campaigns import locate, require
from moot.triage.process.checklist import item_id
from moot.triage.process.git import environment
from moot.triage.process.workspace import Folder
from moot.triage.process.worktrees import Worktrees

_DEPENDENCY = re.compile(r"\b(?:depends|after|needs|requires|blocked)\b", re.IGNORECASE)
_TASK_ID = re.compile(r"\bT\d{1,6}\b")


def dispatch(campaign: str | None, *, command: str | None, jobs: int, folder: Folder) -> Document:
    """Open `[P]` tasks that wait on no open task each get a worktree. One that has a worktree already keeps it."""
    if jobs < 1:
        raise TriageError(f"--jobs is {jobs}, but must be 1 or more.")
    current = Campaign(locate(campaign, folder))
    require(current, list(current.required), "Dispatch")
    trees = Worktrees(folder)
    unfinished = {task["id"]: task for task in current.document()["items"] if not task["done"]}
    ready, waiting = [], []
    for task in unfinished.values():
        blockers = [other for other in _dependencies(task["text"]) if other in unfinished and other != task["id"]]
        if task["parallel"] and not blockers:
            ready.append(_assign(trees, current, task))
        else:
            waiting.append({"id": task["id"], "reason": f"waits on {blockers[0]}" if blockers else "not marked [P]"})
    if command:
        pool = ThreadPoolExecutor(jobs)
        try:
            ready = list(pool.map(lambda task: task | _run(command, task, current, trees), ready))
        finally:
            pool.shutdown(cancel_futures=True)
    return {"campaign": current.path.name, "dispatched": ready, "waiting": waiting}


def _dependencies(text: str) -> list[str]:
    match = _DEPENDENCY.search(text)
    return [item_id(found) for found in _TASK_ID.findall(text, match.end())] if match else []


def _assign(trees: Worktrees, campaign: Campaign, task: Document) -> Document:
    name = re.sub(r"\W+", "-", campaign.path.name).strip("-") + f"-{task['id']}"
    try:
        tree = trees.create(name)
    except TriageError as error:
        if error.code != "exists":
            raise
        tree = trees.named(name)
    return {"id": task["id"], "text": task["text"], "name": name, "path": tree["path"], "branch": tree["branch"]}


def _run(command: str, task: Document, campaign: Campaign, trees: Worktrees) -> Document:
    """The task reaches the command through the environment, so that no text of it is ever read as shell."""
    variables = {"MOOT_TASK_ID": task["id"], "MOOT_TASK": task["text"], "MOOT_CAMPAIGN": str(campaign.path)}
    log = Path(f"{task['path']}.log")
    try:
        with trees.in_use(task["path"]), log.open("ab") as output:
            done = subprocess.run(
                command,
                shell=True,
                cwd=task["path"],
                env=environment() | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
    except (TriageError, OSError) as error:
        return {"exit_code": None, "error": str(error)}
    return {"exit_code": done.returncode, "log": str(log)}
