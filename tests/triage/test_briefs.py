import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from moot.triage import TriageError, check, create_brief, status

DELIBERATE = (
    "# Brief: Café\n\n**Created**: 2026-01-31 09:30\n**Status**: active\n\n## Task\n\nCafé\n\n"
    "## Checklist\n\n- [x] [B001] one\n- [ ] [B002] two\n\n## Done When\n\nDone\n"
)


def texts(brief):
    return [item["text"] for item in brief["items"]]


@pytest.mark.parametrize(
    ("description", "items"),
    [
        (
            "Add validation: check email, validate password, and show errors",
            ["check email", "validate password", "show errors"],
        ),
        ("Fix f(a, b), cap at 1,000 rows", ["Fix f(a, b)", "cap at 1,000 rows"]),
        ("Tidy: sort a, b and c; run tests", ["sort a, b and c", "run tests"]),
        ("Fix login\n- [ ] write a test\n- mend it", ["write a test", "mend it"]),
        ("Bug: login fails", ["Bug: login fails"]),
        ("Support Python 3.11, 3.12, and 3.13", ["Support Python 3.11, 3.12, and 3.13"]),
        ("Support Linux, macOS and Windows, update the docs", ["Support Linux, macOS and Windows", "update the docs"]),
    ],
)
def test_items_come_from_the_description(description, items):
    assert texts(create_brief(description)) == items


def test_a_brief_from_start_to_finish(project, command):
    made = command("brief", "Validate", "--items", "email,password", "--done-criteria", "Forms reject junk")
    assert Path(made["path"]) == project / ".moot/brief.md"
    assert command("check", "b1")["done"] == 1
    assert command("check", "B001")["already_done"]
    assert [brief["done"] for brief in command("status")["briefs"]] == [1]
    assert command("check", "B002")["status"] == "completed"
    assert command("status")["briefs"] == []
    assert all(part in Path(made["path"]).read_text() for part in ("**Status**: completed", "Forms reject junk"))


def test_a_new_brief_leaves_an_unfinished_one_alone_and_shelves_a_finished_one():
    first = Path(create_brief("First: a, b")["path"])
    before = first.read_bytes()
    assert create_brief("Second")["items"][0]["id"] == "B003"
    assert first.read_bytes() == before
    assert [check(item)["title"] for item in ("B003", "B001", "B002")] == ["Second", "First", "First"]
    assert create_brief("Third")["items"][0]["id"] == "B001"
    assert {brief["title"] for brief in status(include_finished=True)["briefs"]} == {"First", "Second", "Third"}


def test_dir_holds_brief_md_and_someone_elses_file_is_kept(project, command):
    assert command("brief", "One", "-d", "out")["path"] == str(project / "out/brief.md")
    assert command("check", "B001", "-d", "out")["done"] == 1
    (project / "brief.md").write_text("Marketing notes")
    command("brief", "Two", "--dir", ".")
    assert (project / "brief.md").read_text() == "Marketing notes"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_ticking_deliberates_brief_changes_nothing_else(project, encoding):
    saved = DELIBERATE.replace("\n", "\r\n")
    (project / "brief.md").write_bytes(saved.encode(encoding))
    (project / "brief.md").chmod(0o640)
    assert check("B002")["title"] == "Café"
    expected = saved.replace("[ ]", "[x]").replace("active", "completed")
    assert (project / "brief.md").read_bytes() == expected.encode(encoding)
    assert (project / "brief.md").stat().st_mode & 0o777 == 0o640


def test_hand_edits_are_understood(project):
    lines = [
        "* [X] **B001** one",
        "```",
        "- [ ] [B009] sample",
        "```",
        "  -[] b2: two",
        "- [ ] three",
        "1. [ ] [B002] copy",
    ]
    (project / "brief.md").write_text("\n".join(lines))
    found = [(item["id"], item["text"], item["done"]) for item in status()["briefs"][0]["items"]]
    assert found == [("B001", "one", True), ("B002", "two", False), ("B003", "three", False), ("B004", "copy", False)]
    check("B003")
    assert (project / "brief.md").read_text().endswith("- [x] [B003] three\n1. [ ] [B004] copy")


def test_an_unknown_or_ambiguous_id_says_what_to_do(project):
    create_brief("Ours: a, b")
    with pytest.raises(TriageError, match="Still open: B001, B002"):
        check("B007")
    (project / "brief.md").write_text(DELIBERATE)
    with pytest.raises(TriageError, match="--brief"):
        check("B002")
    assert check("B002", brief="brief.md")["title"] == "Café"


def test_work_is_found_from_a_subfolder(project):
    create_brief("Ours")
    (project / "src").mkdir()
    assert check("B001", folder=project / "src")["done"] == 1


def test_briefs_made_at_once_share_no_id():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(create_brief, ["Same: a, b"] * 8))
    ids = [item["id"] for brief in status()["briefs"] for item in brief["items"]]
    assert sorted(ids) == [f"B{number:03d}" for number in range(1, 17)]


def test_processes_ticking_at_once_lose_nothing(moot):
    create_brief("Many", items=list("abcdef"))
    with ThreadPoolExecutor(6) as pool:
        assert {done.returncode for done in pool.map(lambda n: moot("check", f"B00{n}"), range(1, 7))} == {0}
    assert status(include_finished=True)["briefs"][0]["done"] == 6


def test_a_write_that_fails_leaves_the_old_file(project, monkeypatch):
    (project / "brief.md").write_text(DELIBERATE)

    def disk_full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        check("B002")
    assert [path.read_text() for path in project.iterdir() if path.is_file()] == [DELIBERATE]


def test_escape_codes_do_not_reach_the_terminal(moot):
    assert "\\x1b[2J" in moot("brief", "clear \x1b[2J").stdout


def test_work_made_in_other_folders_shows_at_the_root(project, command):
    for name in ("api", "web"):
        command("brief", name, "--items", "a, b", "--dir", name)
    command("campaign", "sso", "Single sign-on", "--dir", "plans")
    assert check("B001", folder="web")["title"] == "web"
    assert [(brief["title"], brief["done"]) for brief in status()["briefs"]] == [("api", 0), ("web", 1)]
    assert [campaign["name"] for campaign in status()["campaigns"]] == ["sso"]
