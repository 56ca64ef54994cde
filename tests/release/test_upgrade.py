"""The released program, from this repository's history, beside today's."""

import io
import os
import subprocess
import tarfile
from contextlib import contextmanager

import pytest

from tests.lifecycle.support import KAFKA, POSTGRES, REDIS, Teammate
from tests.support import PROJECT

RELEASE = "94a0fd53f554ada6ecf1cc64f4d11d04f14f467a"


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Inside `with released():`, every command and hook is the release's."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs this repository's history")
    folder = tmp_path / "release"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")

    @contextmanager
    def using():
        with monkeypatch.context() as patch:
            patch.setenv("PYTHONPATH", f"{folder}{os.pathsep}{folder / 'plugins'}")
            yield

    return using


def test_the_hooks_that_it_installed_go_on_without_a_new_init(remote, released):
    with released():
        ann = Teammate.join(remote, "ann")
        assert "ask" not in ann.memo("-h").stdout.split()
        ann.commit(f"Decide\n\nDecision: {REDIS}", {"queue.py": "1\n"})
    ann.decide(POSTGRES, supersedes=ann.find(REDIS).id)
    ann.git("revert", "--no-edit", "HEAD")
    assert ann.listed("list") == [REDIS]
    ann.git("push", "-q")
    assert Teammate.join(remote, "bob").statuses() == {REDIS: "active", POSTGRES: "withdrawn"}
    ann.memo("doctor")


def test_a_released_clone_and_a_new_one_share_a_remote(remote, released):
    ann = Teammate.join(remote, "ann")
    old = ann.decide(REDIS)
    ann.decide(POSTGRES, supersedes=old)
    ann.git("push", "-q")
    with released():
        bob = Teammate.join(remote, "bob")
        assert bob.listed("list") == [POSTGRES]
    ann.git("revert", "--no-edit", "HEAD")
    ann.git("push", "-q")
    with released():
        bob.git("pull", "-q")
        assert bob.listed("list") == [REDIS]
        new = bob.json("remember", KAFKA, "--supersedes", old)["id"]
        bob.memo("edit", new, "--status", "rejected")
        bob.memo("sync")
        assert bob.json("status")["broken"] == []
    ann.memo("sync")
    with released():
        bob.memo("sync")
        assert bob.listed("list") == ann.listed("list") == [REDIS]
