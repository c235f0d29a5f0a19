import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.triage import TriageError, classify, import_outcomes, recall, record_outcome
from moot.triage.history.efforts import parse_effort
from moot.triage.history.index import Index, encode

NOISE = ["red", "green", "blue", "north", "south", "east", "west", "early", "late", "near", "far", "tall"]
JIRA = (
    "Summary,Issue key,Labels,Labels,Description,Custom field (Story Points),Custom field (Story point estimate)\n"
    'Café menu,SHOP-3,ui,,"Two\nlines, and a ""quote""",5.0,\n'
    "Not estimated,SHOP-2,,,,,\n"
    "Login page,SHOP-1,,,,,2\n"
)


def load(project, content, **options):
    (project / "export").write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_outcomes(str(project / "export"), **options)


def team(effort, count=60):
    chance = random.Random(1)
    topics = [("ledger", "widget")[number % 2] for number in range(count)]
    texts = [f"add {topic} {' '.join(chance.sample(NOISE, 3))}" for topic in topics]
    rows = ({"id": f"T-{n}", "text": text, "effort": effort(text, chance)} for n, text in enumerate(texts))
    return "\n".join(map(json.dumps, rows))


def by_topic(text, chance):
    return chance.choice([8, 13] if "ledger" in text else [1, 2])


def held(home):
    rows = map(json.loads, (home / "triage/outcomes.jsonl").read_text().splitlines())
    return [(row["id"], row["text"], row["effort"], row["unit"]) for row in rows]


@pytest.mark.parametrize("count", [20, 320])
def test_the_score_follows_the_team(project, count):
    assert classify("add ledger")["score"] == classify("add widget")["score"]
    assert load(project, team(by_topic, count))["model"]["basis"] == "history"
    heavy, light = classify("add ledger red tall", similar=3), classify("add widget red tall")
    assert heavy["estimate"]["effort"] > 2 * light["estimate"]["effort"]
    assert heavy["score"] > light["score"] + 0.2
    assert ["ledger" in outcome["text"] for outcome in heavy["similar"]] == [True] * 3


def test_history_moves_the_class_but_never_makes_risk_a(project):
    load(project, team(by_topic, 100))
    assert [classify(f"add {topic} red far tall")["class"] for topic in ("ledger", "widget")] == ["C", "A"]
    assert classify("delete all widget records red far")["class"] == "B"


@pytest.mark.parametrize("effort", [lambda _, chance: chance.choice([1, 2, 3, 5, 8]), lambda *_: 0])
def test_history_that_shows_no_gain_leaves_the_prior(project, effort):
    before = classify("add ledger")
    assert load(project, team(effort))["model"]["basis"] == "prior"
    assert classify("add ledger") == before


@pytest.mark.parametrize(
    "saved",
    [
        JIRA,
        JIRA.encode("cp1252"),
        JIRA.replace("\n", "\r\n").encode("utf-16"),
        JIRA.encode("utf-8-sig"),
        "Sprint report\n\n" + JIRA.replace(",", ";").replace("lines;", "lines,").replace("5.0", "5,0") + ";;;\n",
        JIRA.replace("Not estimated", JIRA.partition("\n")[0] + "\nNot estimated"),
    ],
)
def test_a_jira_export_reads_the_same_however_it_was_saved(project, home, saved):
    result = load(project, saved)
    assert (result["stored"], result["skipped"]) == (2, 1)
    assert held(home) == [
        ("SHOP-1", "Login page", 2, "points"),
        ("SHOP-3", 'Café menu\n\nTwo\nlines, and a "quote"', 5, "points"),
    ]


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        ("Summary,Issue key,Time Spent\nLogin,A-1,5400\n", ("A-1", "Login", 1.5, "hours")),
        (
            "Title\tURL\tSize\nLogin\thttps://example.com/1\t🐂 Medium\n",
            ("https://example.com/1", "Login", 3, "points"),
        ),
        ('number,title,body,labels\n4,Login,Soon,"bug, size/L"\n', ("4", "Login\n\nSoon", 5, "points")),
        ('[{"number": 4, "title": "Login", "labels": [{"name": "points: 8"}]}]', ("4", "Login", 8, "points")),
        ("Issue key,Summary,Story Points\nA-1,Total,3\n,Total,3\nTotal,1 issue,3\n", ("A-1", "Total", 3, "points")),
        ("number,title,estimate\n4,Login,3\n4,Grand total:,3\n", ("4", "Login", 3, "points")),
        ("Key,Summary,Estimate (days)\nA-1,Login,2\n", ("A-1", "Login", 16, "hours")),
        ("Key,Summary,Estimate (days)\nA-1,Login,3h\n", ("A-1", "Login", 3, "hours")),
        ("Key,Summary,Custom field (Estimate (d))\nA-1,Login,2\n", ("A-1", "Login", 16, "hours")),
        ("Key,Summary,Time Spent (min)\nA-1,Login,30\n", ("A-1", "Login", 0.5, "hours")),
        ("Key,Summary,Time Spent (h),Age (days)\nA-1,Login,2,90\n", ("A-1", "Login", 2, "hours")),
        ('{"id": 1, "text": "Login", "effort": 2, "unit": "days"}', ("1", "Login", 16, "hours")),
        ('{"id": 1, "text": "Login", "effort_in_weeks": 2}', ("1", "Login", 80, "hours")),
        ('# March\n```jsonl\n{"id": 1, "text": "Login", "effort": 2}\n```\n', ("1", "Login", 2, "points")),
    ],
)
def test_other_exports(project, home, export, expected):
    load(project, export)
    assert held(home) == [expected]


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ("Title,Estimate\nOne,1\nTwo,lots\n", "line 3: The effort 'lots'"),
        ('Title,Estimate\n"One,1\nTwo,2\n', "line 2 is not valid CSV"),
        ("Title,Estimate\nOne,1,5\n", "line 2 has more cells"),
        ("Title,Cost\nOne,1\n", "--effort-column"),
        ("Title,Time Spent\nOne,2\n", "line 2: .* 2 is under a minute"),
        ("Title,Estimate (months)\nOne,2\n", "The unit 'months'"),
        ('// March\n{"text": "One", "effort": 2, "unit": "beans"}', "line 2: The unit 'beans'"),
        (" \n", "holds no tasks"),
        ('{"text": "a", "effort": 1}\n{"text": "b", "effort": -1}', "line 2"),
        ('{"text": "a", "effort": 1}\n{"text": ', "line 2 is not valid JSON"),
        (b"PK\x03\x04", "spreadsheet"),
        ("Some notes\n", "no header"),
    ],
)
def test_a_bad_export_names_the_cause_and_stores_nothing(project, home, export, message):
    with pytest.raises(TriageError, match=message):
        load(project, export)
    assert not (home / "triage").exists()


def test_the_effort_column_can_be_named(project):
    assert load(project, "Title,Cost\nOne,1\n", effort_column="COST")["stored"] == 1


def test_importing_again_replaces_only_what_changed(project):
    load(project, JIRA)
    again = load(project, JIRA.replace("5.0", "8"))
    assert [again[key] for key in ("stored", "replaced", "unchanged", "total")] == [1, 1, 1, 2]
    assert [outcome["effort"] for outcome in recall("café")] == [8]


@pytest.mark.parametrize(
    ("given", "expected"),
    [(3, (3, "points")), ("0,5", (0.5, "points")), ("1d 2h", (10, "hours")), ("90 min", (1.5, "hours")), ("n/a", None)],
)
def test_efforts(given, expected):
    assert parse_effort(given) == expected


def test_recall_finds_an_outcome_that_the_model_has_not_yet_seen(project, command):
    load(project, team(by_topic, 220))
    command("outcome", "Rotate the logins", "--effort", "2h", "--class", "b", "--notes", "clock skew")
    assert [(found["effort"], found["class"]) for found in command("recall", "login", "skew")] == [(2, "B")]
    assert len(command("recall", "ledger")) == 110
    assert command("recall", "absent") == []


def test_hand_edits_and_a_damaged_index_are_survived(home):
    record_outcome("first task", 1)
    with (home / "triage/outcomes.jsonl").open("a") as file:
        file.write('not json\n{"text": "typed by hand", "effort": "2h"}')
    assert [outcome["unit"] for outcome in recall("hand")] == ["hours"]
    (home / "triage/index.tsv").write_text("junk")
    result = record_outcome("last task", 1)
    assert (result["total"], len(recall("task"))) == (3, 2)
    assert "line 2" in result["warnings"][0]


def test_outcomes_recorded_at_once_are_all_kept():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: record_outcome(f"task {number}", number), range(16)))
    assert len(recall("task")) == 16


@given(st.dictionaries(st.text("ab é!", min_size=1), st.text("xy 1", min_size=1)), st.text("ab é!"))
def test_the_index_finds_exactly_what_was_put_in(entries, other):
    index = Index(encode(entries))
    assert {key: index.get(key) for key in entries} == entries
    assert index.get(other) == entries.get(other, "")
