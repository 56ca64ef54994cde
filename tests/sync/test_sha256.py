import pytest

from tests.lifecycle.support import POSTGRES, REDIS, Teammate
from tests.support import Clone, fake_token


@pytest.fixture
def remote(tmp_path):
    seed = Clone.init(tmp_path / "seed", "--object-format=sha256")
    seed.commit("Start", {"README.md": "A project.\n"})
    return seed.clone("remote.git", "--bare")


def test_a_team_captures_shares_reverts_and_purges(remote):
    ann, bob = Teammate.join(remote, "ann"), Teammate.join(remote, "bob")
    old = ann.decide(REDIS)
    ann.decide(POSTGRES, supersedes=old)
    ann.git("push", "-q")
    leak = bob.json("remember", "The door code is swordfish, as agreed.")["id"]
    bob.git("pull", "-q")
    assert bob.listed("why", "queue.py:1") == [POSTGRES]
    bob.git("revert", "--no-edit", "HEAD")
    bob.git("push", "-q")
    bob.memo("purge", leak, "--yes")
    ann.git("pull", "-q")
    assert ann.statuses() == {REDIS: "active", POSTGRES: "withdrawn"}
    assert len(ann.tip()) == 64
    ann.git("fsck", "--strict")
    ann.write("app.py", f"token = {fake_token()!r}\n")
    ann.git("add", "-A")
    ann.git("commit", "-m", "Leak", code=1)


def test_a_store_of_many_pages_is_sound_and_a_blobless_clone_can_fetch_it(remote):
    ann = Teammate.join(remote, "ann")
    ann.capture(*({"content": f"Keep option {n} for the sake of speed."} for n in range(300)))
    ann.memo("sync")
    remote.git("fsck", "--strict")
    partial = remote.clone("partial", "--filter=blob:none")
    partial.git("fetch", "-q", "origin", "+refs/memo/*:refs/memo-remotes/origin/*")
    assert "git memo sync" in partial.memo("list").stderr
    partial.memo("sync")
    assert len(partial.records()) == 300
