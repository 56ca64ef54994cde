import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tekmemo_git import Memory
from tekmemo_git.model.errors import BusyError
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.records.write import remember
from tests.support import Clone

WRITER = """
import sys
from tekmemo_git import Memory
memo = Memory()
for n in range(int(sys.argv[2])):
    print(memo.notes.record(f"Writer {sys.argv[1]} records fact number {n}.").id, flush=True)
"""


def start_writer(repo, name, writes):
    command = [sys.executable, "-c", WRITER, str(name), str(writes)]
    return subprocess.Popen(
        command, cwd=repo.path, stdout=subprocess.PIPE, text=True, start_new_session=True
    )


def test_eight_writers_with_some_killed_lose_no_acknowledged_write(repo):
    chance = random.Random(1)
    victims = [start_writer(repo, f"victim {n}", 10_000) for n in range(3)]
    survivors = [start_writer(repo, n, 6) for n in range(5)]
    acknowledged = []
    for victim, kill in zip(victims, (os.killpg, os.kill, os.killpg), strict=True):
        acknowledged.append(victim.stdout.readline().strip())
        time.sleep(chance.uniform(0, 0.1))
        kill(victim.pid, signal.SIGKILL)
    for writer in victims + survivors:
        acknowledged += writer.communicate()[0].split()

    assert [writer.returncode for writer in survivors] == [0] * 5
    assert [writer.returncode for writer in victims] == [-signal.SIGKILL] * 3
    assert len(acknowledged) >= 33
    assert set(acknowledged) <= set(repo.records())
    repo.git("fsck", "--strict")


def test_threads_may_share_one_memory(repo):
    memo = Memory(repo.path)
    with ThreadPoolExecutor(4) as pool:
        written = pool.map(lambda n: memo.notes.record(f"A thread records fact {n}.").id, range(12))
    assert set(written) == {record.id for record in memo.notes.list()}


def test_a_lock_left_by_a_killed_git_is_cleared(repo):
    repo.remember("The first write creates the ref.")
    repo.write(".git/refs/memo/main.lock", "")

    assert repo.remember("The next write still goes through.") in repo.records()


def test_a_writer_without_patience_gives_up_cleanly(repo):
    with repo.workspace().store.locked(), pytest.raises(BusyError):
        remember(
            Workspace(repo.path, lock_timeout=0), {"content": "This one will not wait at all."}
        )
    assert repo.tip() is None


def test_a_write_leaves_branches_index_and_working_tree_alone(repo):
    head = repo.commit("Start", {"a.txt": "one\n"})
    repo.write("a.txt", "staged\n")
    repo.git("add", "a.txt")
    repo.write("a.txt", "unstaged\n")
    before = repo.git("status", "--porcelain=v2")

    repo.remember("Memory never touches the user's work.")

    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain=v2")) == (head, before)
    assert "remember" in repo.git("reflog", "show", "refs/memo/main")


def test_worktrees_and_subfolders_share_one_store_and_index(repo, tmp_path):
    repo.commit("Start", {"src/deep/a.py": "x\n"})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    inside = Clone(tmp_path / "linked" / "src" / "deep")

    key = inside.json("remember", "Written deep in a linked worktree.", "--path", "a.py")["id"]

    assert repo.records()[key]["paths"] == ["src/deep/a.py"]
    assert inside.workspace().index().folder == repo.workspace().index().folder


def test_a_submodule_has_its_own_memory(repo, remote):
    repo.git("submodule", "add", "-q", remote.path, "vendor")
    outer = repo.remember("This belongs to the outer repository.")
    inner = Clone(repo.path / "vendor").remember("This belongs to the submodule alone.")

    assert set(repo.records()) == {outer}
    assert set(Clone(repo.path / "vendor").records()) == {inner}


def test_a_bare_repository_with_no_identity_keeps_memory(tmp_path):
    bare = Clone.init(tmp_path / "bare.git", "--bare")
    bare.git("config", "--global", "--remove-section", "user")
    bare.git("config", "user.useConfigOnly", "true")

    key = bare.json("remember", "A server can keep memory too.")["id"]

    assert bare.json("recall", "server")["results"][0]["id"] == key
