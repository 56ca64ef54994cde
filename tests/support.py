"""Real repositories, driven as a user drives them."""

import json
import subprocess
import sys
from pathlib import Path

from tekmemo_git.git.branches import CommitState
from tekmemo_git.index.filters import Filters
from tekmemo_git.ingestion.recorder import Recorder
from tekmemo_git.ingestion.statements import Reader, Statement
from tekmemo_git.model.inputs import checked_record
from tekmemo_git.records.read import list_records
from tekmemo_git.records.workspace import Workspace

PROJECT = Path(__file__).parent.parent
# The one default model that every hub mirror serves.
MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def fake_token():
    """Built at run time, so that this repository passes its own gate."""
    return "ghp_" + "Zq7Lm2Xv9Rt4Kb8Nw3Hs6Jd1Fy5Gc0PeUaTo"[::-1]


class Clone:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def init(cls, path, *options):
        Path(path).mkdir(parents=True, exist_ok=True)
        clone = cls(path)
        clone.git("init", "-q", *options)
        return clone

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), str(self.path.parent / name))
        return Clone(self.path.parent / name)

    def run(self, *command, code=0, stdin="", **options):
        """Run a program here. `code` is the exit code it must give, or None for any."""
        options.setdefault("cwd", self.path)
        done = subprocess.run(
            list(map(str, command)), input=stdin, capture_output=True, text=True, **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert code in (None, done.returncode), f"{done.returncode}: {done.stdout}{done.stderr}"
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def memo(self, *args, **options):
        return self.run("git", "memo", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.memo(*args, "--json", **options).stdout)

    def python(self, program, **options):
        return self.run(sys.executable, "-c", program, **options)

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def commit(self, message, files=None):
        for name, text in (files or {}).items():
            self.write(name, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def tip(self, ref="refs/memo/main"):
        return self.git("for-each-ref", "--format=%(objectname)", ref) or None

    def workspace(self):
        """The same memory in this process, which is much quicker than a command."""
        return Workspace(self.path)

    def remember(self, content, **fields):
        from tekmemo_git.records.write import remember

        return remember(self.workspace(), {"content": content, **fields})["id"]

    def records(self):
        """Every record by id, of any status, oldest first."""
        found = list_records(self.workspace(), Filters(all=True))
        return {row["id"]: row for row in reversed(found)}

    def capture(self, *records, pending=False):
        """Store many records in one write, as a hook would. Gives their ids."""
        workspace, state = self.workspace(), CommitState(is_merged=True, is_pushed=not pending)
        with workspace.change("capture") as change:
            recorder = Recorder(change, Reader(workspace))
            stored = [
                recorder.add(Statement(checked_record(each), "a test"), state) for each in records
            ]
        return [each and each["id"] for each in stored]


def rewrite_memory(clone, name, change, ref="refs/memo/main"):
    """Edit a file on the memory ref by hand, as a person with a checkout of it would."""
    folder = clone.path.parent / f"{clone.path.name}-by-hand"
    clone.git("-c", "core.hooksPath=/dev/null", "worktree", "add", "-q", "--detach", folder, ref)
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(change(path.read_text() if path.exists() else "").encode())
    clone.git("update-ref", ref, Clone(folder).commit("Edit by hand"))
    clone.git("worktree", "remove", "--force", folder)


def install_plugin(site, name, source):
    """Lay out a package with an entry point in the folder `site`, as an installer would."""
    info = site / f"{name}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[tekmemo_git]\n{name} = {name}\n")
    (site / f"{name}.py").write_text(source)


def sync_all(*clones):
    from tekmemo_git.sync.exchange import sync

    for clone in clones:
        sync(clone.workspace())
