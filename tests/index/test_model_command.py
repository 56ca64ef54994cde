import shutil

import pytest

from tests.support import MODEL, install_plugin

LETTERS = """
import numpy as np

class Letters:
    name = "letters"

    def embed(self, texts):
        counts = np.array([[text.count(c) for c in "xyz"] for text in texts], "float32") + 0.01
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)

def memo_embedder(name):
    return Letters() if name == "letters" else None
"""


@pytest.fixture
def own_copy(model_cache, isolated, tmp_path, monkeypatch):
    """The folder of the cached model, in a cache that this test may spoil."""
    cache = shutil.copytree(model_cache, tmp_path / "cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    return next(cache.glob("tekmemo-git/models/*minilm*"))


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


def test_the_first_listed_model_that_loads_is_used(model, offline, repo):
    repo.git("config", "memo.model", "/no/such/folder, nobody/nothing")
    repo.git("config", "--add", "memo.model", MODEL)
    assert repo.json("model") == {"model": MODEL}


def test_none_turns_embeddings_off_quietly(model, repo):
    repo.remember("Queue jobs in Postgres, because we already run it.")
    assert repo.json("model", "None") == {"model": None}
    done = repo.memo("recall", "postgres", "--json")
    assert ('"mode": "lexical"' in done.stdout, done.stderr) == (True, "")


def test_a_model_that_cannot_be_had_changes_nothing(offline, repo):
    done = repo.memo("model", "nobody/nothing", code=1)
    assert done.stderr.count("\n") == 1
    assert "cannot get the model nobody/nothing" in done.stderr
    assert repo.git("config", "memo.model", code=1) == ""


def test_a_folder_is_found_from_anywhere_in_the_repository(own_copy, repo):
    shutil.move(own_copy, repo.path / "mine")
    repo.memo("model", "mine")
    inside = repo.write("src/a.py", "").parent
    assert repo.json("model", cwd=inside) == {"model": str(repo.path / "mine")}


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json"])
def test_a_damaged_model_leaves_recall_lexical_and_says_so(own_copy, repo, file):
    repo.remember("Queue jobs in Postgres, because we already run it.")
    (own_copy / file).write_bytes((own_copy / file).read_bytes()[:5000])
    done = repo.memo("recall", "postgres")
    assert "Queue jobs" in done.stdout
    assert "damaged" in done.stderr


def test_the_model_command_mends_damage_that_still_loads(own_copy, repo):
    repo.git("config", "memo.model", MODEL)
    table = own_copy / "model.safetensors"
    whole = table.read_bytes()
    table.write_bytes(whole[:-1000] + bytes(1000))
    repo.memo("model")
    assert table.read_bytes() == whole


def test_a_plugin_can_supply_the_model(repo, tmp_path, monkeypatch):
    install_plugin(tmp_path / "site", "letters", LETTERS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    buzz = repo.remember("The buzzer fizzles out at noon.")
    repo.remember("Six boxes of wax go in the annex.")
    repo.memo("model", "letters")
    assert [hit["id"] for hit in repo.json("recall", "zzz")["results"]] == [buzz]
