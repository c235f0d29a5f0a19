import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.triage import TriageError, check, create_campaign, status, write_step

TASKS = "- [ ] T001 [P] one\n- [ ] T002 two\n"


def planned(name="sso"):
    create_campaign(name, "Single sign-on")
    for step, content in (("spec", "Spec"), ("plan", "Plan"), ("tasks", TASKS)):
        write_step(step, name, content)


def states():
    return list(status()["campaigns"][0]["steps"].values())


@pytest.mark.parametrize(
    ("letter", "order"), [("C", ["spec", "plan", "tasks"]), ("D", ["research", "spike", "spec", "plan", "tasks"])]
)
def test_order_is_enforced(letter, order):
    create_campaign("sso", "Single sign-on", task_class=letter)
    for position, step in enumerate(order):
        for later in order[position + 1 :]:
            with pytest.raises(TriageError, match=f"needs the {step} first"):
                write_step(later, "sso", "Too soon")
        write_step(step, "sso", TASKS)
    assert check("T001")["status"] == "implementing"
    assert check("T002")["status"] == "completed"
    assert status()["campaigns"] == []


def test_an_empty_artifact_does_not_count(project):
    planned()
    with pytest.raises(TriageError, match="empty"):
        write_step("spec", "sso", " \n<!-- later -->\n")
    (project / ".moot/active/sso/spec.md").write_text("\n")
    assert states() == ["missing", "draft", "draft"]


def test_a_change_makes_later_steps_stale_until_each_is_redone(project):
    planned()
    write_step("spec", "sso", "Spec\r\n\r\n")
    assert states() == ["done", "done", "done"]
    (project / ".moot/active/sso/spec.md").write_text("Changed by hand")
    assert states() == ["done", "stale", "stale"]
    assert "stale" in check("T001")["warnings"][0]
    with pytest.raises(TriageError, match="plan, which is stale"):
        write_step("tasks", "sso", TASKS)
    write_step("plan", "sso", "Plan")
    assert states() == ["done", "done", "stale"]


def test_deliberates_campaign_carries_on_in_place(project):
    folder = project / ".deliberate/active/old"
    folder.mkdir(parents=True)
    facts = {
        "name": "old",
        "weight_class": "campaign",
        "status": "planning",
        "spec_at": "2026-01-31T09:30:00",
        "own": 1,
    }
    (folder / "status.json").write_text(json.dumps(facts))
    (folder / "spec.md").write_text("Spec")
    (folder / "plan.md").write_text("Plan")
    write_step("tasks", ".deliberate/active/old", TASKS)
    write_step("spec", "old", "New spec")
    assert states() == ["done", "stale", "stale"]
    assert json.loads((folder / "status.json").read_text())["own"] == 1
    with pytest.raises(TriageError, match="already exists"):
        create_campaign("old", "Again")


def test_deliberates_command_lines_work(command, moot):
    command("campaign", "my-feature", "Build the thing")
    command("step", "spec", "--campaign", ".deliberate/active/my-feature", "--content", "# Spec...")
    assert moot("step", "plan", "-c", "my-feature", stdin="# Plan").returncode == 0
    assert command("step", "tasks", "-c", "my-feature", "--content", "-[ ]T001")["total"] == 1
    command("campaign", "other", "Elsewhere", "-d", "work")
    assert command("step", "spec", "-c", "work/other", "--content", "Spec")["next"] == "plan"


def test_a_broken_status_file_keeps_its_class_and_a_copy(project):
    create_campaign("sso", "Single sign-on", task_class="D")
    path = project / ".moot/active/sso/status.json"
    path.write_text(broken := path.read_text().replace("{", "{,", 1))
    assert "not valid JSON" in status()["warnings"][0]
    assert write_step("research", "sso", "Notes")["next"] == "spike"
    assert path.with_name("status.broken.json").read_text() == broken


def test_a_newer_format_is_left_alone_and_hides_no_other_work(project):
    planned("new")
    planned("usual")
    (project / ".moot/active/new/status.json").write_text('{"format": 2}')
    with pytest.raises(TriageError, match="newer Moot"):
        write_step("spec", "new", "Spec")
    assert [campaign["name"] for campaign in status()["campaigns"]] == ["usual"]


@pytest.mark.parametrize("name", ["../out", "a/b", "", ".hidden", "x" * 300])
def test_a_name_stays_inside_the_folder(project, name):
    with pytest.raises(TriageError, match="cannot name"):
        create_campaign(name, "Text")
    assert list(project.iterdir()) == []


def test_a_task_in_two_campaigns_needs_the_campaign():
    planned("one")
    planned("two")
    with pytest.raises(TriageError, match="--campaign"):
        check("T001")
    assert check("T001", campaign="two")["name"] == "two"


def test_of_agents_making_one_campaign_at_once_one_succeeds():
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(create_campaign, "sso", f"Agent {number}") for number in range(6)]
    winners = [attempt.result()["description"] for attempt in tries if not attempt.exception()]
    assert winners == [status()["campaigns"][0]["description"]]


def test_tasks_ticked_at_once_are_all_kept():
    planned()
    write_step("tasks", "sso", "".join(f"- [ ] T{number:03d} task\n" for number in range(1, 21)))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(check, [f"T{number}" for number in range(1, 20)]))
    assert status()["campaigns"][0]["done"] == 19


def test_tasks_marked_or_fitted_in_by_hand_stay_open_and_keep_their_ids(command):
    command("campaign", "sso", "Single sign-on")
    tasks = "- [x] T001 a\n- [~] T002 b\n- [o] T002a c\n- [/] T002.1 d\n- [✔️] T003 e\n- [1] A source\n"
    for step, content in (("spec", "Spec"), ("plan", "Plan"), ("tasks", tasks)):
        written = command("step", step, "--content", content)
    assert [task["id"] for task in written["items"] if not task["done"]] == ["T002", "T002a", "T002.1"]
    ticked = command("check", "T002a")
    assert (ticked["status"], ticked["text"], ticked["done"], ticked["total"]) == ("implementing", "c", 3, 5)
