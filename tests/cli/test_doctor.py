import json

from tests.support.personas import write


def test_doctor_gives_each_value_its_source_and_no_secret(moot, tmp_path, home):
    project = write(tmp_path / "moot.yaml", "timeout: 30\nredact: [Bluebird]")
    foreign = write(tmp_path / "config.yaml", "port: 80")
    write(home / "moot.yaml", "endpoints: {openai: 'http://me:hunter22@localhost:9/v1?key=sesame'}")
    env = {
        "OPENAI_API_KEY": "made-up-key-123",
        "SEARXNG_URL": "http://me:swordfish@localhost:8",
        "MOOT_DATABASE_URL": "postgresql://me:letmein@localhost:7/moot",
    }
    text, document = moot("doctor", env=env), moot("doctor", "--json", env=env)
    for result in (text, document):
        assert result.returncode == 0
        assert "OPENAI_API_KEY is set" in result.stdout
        for secret in ("hunter22", "sesame", "made-up-key", "swordfish", "letmein", "Bluebird"):
            assert secret not in result.stdout + result.stderr
    report = json.loads(document.stdout)
    assert report["models"][0]["name"].startswith("openai:")
    assert report["settings"]["timeout"] == {"value": 30, "source": str(project)}
    assert report["settings"]["review_days"] == {"value": 90, "source": "default"}
    assert report["settings"]["endpoints.searxng"] == {"value": "http://localhost:8", "source": "SEARXNG_URL"}
    assert {file["name"]: file["available"] for file in report["files"]}[str(foreign)] is False


def test_doctor_says_why_a_model_cannot_be_used_and_creates_nothing(moot, tmp_path, home):
    named = write(tmp_path / "team.yaml", "model: [anthropic, extractive]")
    report = json.loads(moot("doctor", "--config", named, "--json").stdout)
    assert [model["available"] for model in report["models"]] == [False, True]
    assert "ANTHROPIC_API_KEY" in report["models"][0]["reason"]
    assert report["store"]["name"] == str(home / "moot.db")
    assert not list(home.iterdir())


def test_trust_lifts_the_refusal(moot, tmp_path):
    write(tmp_path / "moot.yaml", "endpoints: {openai: 'http://localhost:9'}")
    refused = moot("doctor", "--json")
    assert (refused.returncode, json.loads(refused.stdout)["error"]["code"]) == (2, "untrusted_config")
    trusted = moot("doctor", "--trust")
    assert trusted.returncode == 0
    assert "may send openai requests, with your key, to http://localhost:9" in trusted.stderr
