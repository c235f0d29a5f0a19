import huggingface_hub
import pytest
from huggingface_hub import constants

from moot.errors import InputError, MootError
from moot.models.hub import cached, download

COMMIT = "0" * 40


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """An offline cache that holds one file of `acme/tiny`."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    repo = tmp_path / "models--acme--tiny"
    folder = repo / "snapshots" / COMMIT
    folder.mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    (repo / "refs").mkdir()
    (repo / "refs" / "main").write_text(COMMIT)
    return folder


def test_a_folder_is_used_as_it_is(tmp_path):
    assert download(str(tmp_path), ["*.json"]) == tmp_path.resolve()


def test_a_cached_model_is_found_in_silence(snapshot, capsys):
    assert download("acme/tiny", ["*.json"]) == snapshot
    assert capsys.readouterr() == ("", "")


def test_an_interrupted_download_does_not_count_as_cached(snapshot):
    assert cached("acme/tiny", ["*.json", "*.safetensors"]) is None


def test_a_failed_download_names_the_model_and_what_to_do(snapshot, capsys):
    with pytest.raises(MootError, match=r"could not download acme/other.*run again"):
        download("acme/other", ["*.json"])
    assert "Downloading acme/other" in capsys.readouterr().err


def test_a_full_disk_is_named(snapshot, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", full)
    with pytest.raises(MootError, match=r"No space left.*HF_HUB_CACHE"):
        download("acme/other", ["*.json"])


@pytest.mark.parametrize("name", ["", "tiny", "./no/such/folder", "a/b/c", "acme/../x", "acme/ti ny"])
def test_a_name_that_is_no_folder_and_no_id_is_refused(name):
    with pytest.raises(InputError, match="neither a folder nor"):
        download(name, ["*"])
