"""Whole runs through the real command, and what is made of their records."""

import json
import re
import shutil
from pathlib import Path

import jsonschema

from benchmarks.provider import LoopbackProvider, fill
from moot.cli.typed import invoke
from moot.reports.schema import SCHEMA_FILE
from tests.support.in_process import run_moot

EXAMPLE = Path(__file__).parents[2] / "examples/job-queue"
QUESTION = "Should we move our job queue from PostgreSQL to Redis?"
LONE_VOICE = "Nobody asked the night shift, and they're the ones paged (job_queue's owner left & wasn't replaced)."


def test_recheck_fails_on_an_edited_figure_and_passes_on_an_unrelated_rewording(moot, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "docs")
    for page in (tmp_path / "docs").iterdir():
        page.write_text(page.read_text() + "\n## Aside\n\nThe canteen closes early on Fridays.\n")
    done = moot("run", QUESTION, "--evidence", "docs", "--model", "extractive", "--checker", "none", "--yes", "--json")
    record = json.loads(done.stdout)
    deciding = (claim for claim in record["claims"] if claim["id"] in record["deciding_claims"])
    claim, figure = next((claim, found[0]) for claim in deciding if (found := re.search(r"\d{3}", claim["text"])))
    source = tmp_path / claim["citations"][0]["source"]

    source.write_text(source.read_text().replace("The canteen closes early on Fridays.", "On Fridays, lunch is short."))
    assert moot("recheck").returncode == 0

    source.write_text(source.read_text().replace(figure, "777"))
    failed = moot("recheck", record["run_id"][:6])
    assert failed.returncode == 1
    assert f"BROKEN {claim['id']}: {claim['text']}" in failed.stdout
    assert re.search(f"Was: .*{figure}.*\n.*Now: .*777", failed.stdout)


def test_a_lone_dissenters_words_are_whole_in_every_format_though_the_editors_leave_them_out(moot, capsys):
    def reply(call):
        if call.task != "ballot":
            return None
        lone = call.model == "lone"
        vote = call.schema["properties"]["option"]["enum"][lone]
        said = {"option": vote, "reason": LONE_VOICE if lone else "It works today.", "claims": [], "concerns": []}
        return {**fill(call.schema), **said}

    models = [part for name in ("one", "two", "lone") for part in ("--model", f"openai:{name}")]
    options = ["--option", "Stay", "--option", "Move", "--preset", "quick", "--checker", "none", "--yes"]
    with LoopbackProvider(reply=reply) as provider:
        done = moot("run", QUESTION, *models, *options, env={"OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": "x"})
    assert LONE_VOICE in done.stdout.partition("\n-----")[0]

    def report(format):
        invoke("report", [re.search(r"Run: (\w+)", done.stdout)[1], "--format", format])
        return capsys.readouterr().out

    record = json.loads(report("json"))
    jsonschema.validate(record, json.loads(SCHEMA_FILE.read_text()))
    assert [voice["text"] for voice in record["dissent"]] == [LONE_VOICE]
    assert record["synthesis"]["summary"]
    assert "night shift" not in json.dumps([record["synthesis"], record["recommendation"]])
    for format in ("md", "adr", "text"):
        assert LONE_VOICE in report(format)


def test_a_run_has_one_adr_and_importing_it_adds_no_second_decision(panel, tmp_path):
    run_id = panel.run().run_id
    for each in (run_id, run_id, panel.run(followup=run_id).run_id):
        assert run_moot("report", each, "--format", "adr", "--out", tmp_path / "adr").returncode == 0
    assert sorted(file.name[:4] for file in (tmp_path / "adr").iterdir()) == ["0001", "0002"]
    imported = json.loads(run_moot("decisions", "import", tmp_path / "adr", "--json").stdout)
    assert (imported["imported"], imported["unchanged"]) == (0, 2)
