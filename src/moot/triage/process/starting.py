"""Beginning the process that a class calls for, and turning a deliberation's findings into a campaign's artifacts."""

from datetime import UTC, datetime
from pathlib import Path

from moot.triage.classes import Document
from moot.triage.process.briefs import create_brief, find_briefs
from moot.triage.process.campaign import Campaign, digest
from moot.triage.process.campaigns import ACTIVE, campaign_folders, create_campaign, find_campaigns
from moot.triage.process.workspace import Folder, one_line, project_root, slug
from moot.triage.storage import locked


def begin_brief(text: str, risks: list[str], folder: Folder) -> Document:
    """Starting the same task again finds the brief that is open for it."""
    with locked(project_root(folder) / ".moot"):
        for brief in find_briefs(folder)[0]:
            if brief.is_open and brief.is_about(text):
                return brief.document()
        care = f"This is hard to undo ({', '.join(risks)}): its scope was confirmed first, and a way back was tested."
        return create_brief(text, done_criteria=f"Every item is ticked. {care}" if risks else None, folder=folder)


def begin_campaign(text: str, letter: str, name: str | None, folder: Folder) -> Document:
    """Starting the same task again finds the campaign that is open for it."""
    with locked(project_root(folder) / ACTIVE):
        for campaign in find_campaigns(folder)[0]:
            same_task = one_line(str(campaign.facts.get("description"))) == one_line(text)
            if same_task and campaign.letter == letter and name in (None, campaign.path.name) and campaign.next_step():
                return campaign.document()
        taken = {path.name for path in campaign_folders(folder)}
        names = (slug(text) + (f"-{number}" if number > 1 else "") for number in range(1, len(taken) + 2))
        name = name or next(each for each in names if each not in taken)
        return create_campaign(name, text, task_class=letter, folder=folder)


def note_run(path: Path, run_id: str | None, arguments: list[str]) -> None:
    """Remember the deliberation, so that a later start picks it up. Before it has an id, remember when it began."""
    with locked(path):
        campaign = Campaign(path)
        campaign.facts["run_id"] = run_id
        if run_id is None:
            # Options may hold a private URL, and this file is often committed.
            campaign.facts["run_options"] = digest(" ".join(arguments))
            campaign.facts["run_asked_at"] = datetime.now(UTC).isoformat(timespec="seconds")
        campaign.save()


def forget_run(path: Path) -> None:
    """The next start deliberates anew."""
    with locked(path):
        campaign = Campaign(path)
        for fact in ("run_id", "run_options", "run_asked_at"):
            campaign.facts.pop(fact, None)
        campaign.save()


def has_other_options(facts: Document, arguments: list[str]) -> bool:
    """Whether options are given that the campaign's deliberation did not start with."""
    return bool(arguments) and digest(" ".join(arguments)) != facts.get("run_options")


def adopt_findings(path: Path, research: str, unknown: tuple[str, str] | None, actions: list[str]) -> Document:
    """Fill in research, the spike and draft tasks, but never over something that is already written.

    `unknown` is the open question that matters most, with the experiment that would settle it.
    """
    artifacts = {"research": research}
    if unknown:
        artifacts["spike"] = f"# Spike\n\n## Unknown\n\n{unknown[0]}\n\n## Experiment\n\n{unknown[1]}\n"
    if actions := [one_line(action) for action in actions if action.strip()]:
        lines = "".join(f"- [ ] T{number:03d} {action}\n" for number, action in enumerate(actions, 1))
        artifacts["tasks"] = f"# Tasks\n\nSeeded from the deliberation's action items.\n\n{lines}"
    with locked(path):
        campaign = Campaign(path)
        for step, content in artifacts.items():
            if campaign.state(step) == "missing":
                campaign.write(step, content)
        return campaign.document()
