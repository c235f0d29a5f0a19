import json
import math

import pytest

from moot.models import onnx_embedder
from moot.models.hub import cached
from tests.support.pages import serving


@pytest.fixture(autouse=True)
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/trial.md").write_text("# Trial\n\nRedis lost 312 jobs.\x1b[2J\n")
    (tmp_path / "docs/scan.pdf").write_text("not a PDF")


def test_results_and_skipped_files(moot):
    result = json.loads(moot("search", "lost jobs", "--evidence", "docs", "--json").stdout)
    [hit] = result["results"]
    assert (hit["source"], hit["place"], hit["heading"]) == ("docs/trial.md", "line 3", "Trial")
    assert result["skipped"] == [{"source": "docs/scan.pdf", "reason": "corrupt: not a readable PDF"}]
    shown = moot("search", "lost jobs", "--evidence", "docs")
    assert "Redis lost 312 jobs." in shown.stdout
    assert "\x1b" not in shown.stdout
    assert "docs/scan.pdf: corrupt" in shown.stderr


def test_a_batch_gives_ten_distinct_sources_for_each_line(moot, tmp_path):
    rows = (json.dumps({"_id": f"d{n}", "text": "Queues lose jobs. " * 600}) for n in range(12))
    (tmp_path / "corpus.jsonl").write_text("\n".join(rows))
    done = moot(
        "search", "--batch", "-", "--evidence", "corpus.jsonl", stdin='{"_id":"q","text":"queue"}\n{"id":0,"text":""}'
    )
    first, second = map(json.loads, done.stdout.splitlines())
    assert (first["id"], len({hit["source"] for hit in first["results"]})) == ("q", 10)
    assert second == {"id": 0, "results": []}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["jobs"], "--evidence"),
        (["--batch", "-", "--evidence", "docs"], "line 1"),
        (["jobs", "--retrieval-method", "web"], "SEARXNG_URL"),
        (["jobs", "--retrieval-method", "web", "--no-web"], "--no-web"),
    ],
)
def test_bad_input(moot, arguments, cause):
    done = moot("search", *arguments, "--json", stdin='{"id": 1}')
    assert done.returncode == 2
    assert cause in json.loads(done.stdout)["error"]["message"]


def test_web_results_are_verified_against_their_pages(moot):
    with serving() as site:
        true, false = (site.add(path, b"<p>Redis lost 312 jobs.</p>") for path in ("/true", "/false"))
        results = [{"url": false, "content": "Redis lost 3 jobs."}, {"url": true, "content": "Redis lost 312 jobs."}]
        site.add("/search", json.dumps({"results": results}).encode(), content_type="application/json")
        options = ["--retrieval-method", "web", "--verify", "fetch", "--allow-host", "127.0.0.1", "--json"]
        done = moot("search", "redis://app:hunter2secret@db jobs", *options, env={"SEARXNG_URL": site.url})
    hits = json.loads(done.stdout)["results"]
    assert [(hit["source"], "failed_verification" in hit) for hit in hits] == [(true, False), (false, True)]
    assert "hunter2secret" not in str(site.requests)


needs_model = pytest.mark.skipif(
    not (onnx_embedder.is_installed() and cached(onnx_embedder.MODEL, ["tokenizer.json", onnx_embedder.WEIGHTS])),
    reason="the embedding model is not downloaded",
)


@needs_model
def test_hybrid_adds_the_web_unless_forbidden(moot):
    with serving() as site:
        results = [{"url": "https://blog.example/a", "content": "Queues drop work."}]
        site.add("/search", json.dumps({"results": results}).encode(), content_type="application/json")

        def sources(*more):
            options = ["--evidence", "docs", "--retrieval-method", "hybrid", "--json", *more]
            done = moot("search", "missing work", *options, env={"SEARXNG_URL": site.url})
            return [hit["source"] for hit in json.loads(done.stdout)["results"]]

        assert (sources("--no-web"), site.requests) == (["docs/trial.md"], [])
        assert sources() == ["docs/trial.md", "https://blog.example/a"]


@needs_model
@pytest.mark.anyio
async def test_the_local_model_knows_meaning_and_ignores_its_batch():
    embedder = onnx_embedder.OnnxEmbedder()
    texts = ["The service is expensive", "It costs a lot to run", "Penguins swim " * 900, "", "\ud800"]
    vectors = await embedder.embed(texts)
    assert math.dist(vectors[0], vectors[1]) < math.dist(vectors[0], vectors[2])
    assert await embedder.embed(texts[:1]) == vectors[:1]
