import json
import subprocess
import threading
import time
from itertools import count
from types import SimpleNamespace

import pytest

from tekmemo_git.cli.main import main
from tests.forge.github import TOKEN, GitHub


@pytest.fixture
def github():
    server = GitHub()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, time=time.time)
    monkeypatch.setattr("tekmemo_git_rest.client.time", clock)
    return slept


@pytest.fixture
def ci(github, remote, monkeypatch, capsys):
    return Actions(github, remote, monkeypatch, capsys)


class Actions:
    """Runs each job in a fresh shallow checkout, where nobody ran `init`."""

    def __init__(self, github, remote, monkeypatch, capsys):
        self._github, self._remote = github, remote
        self._monkeypatch, self._capsys, self._jobs = monkeypatch, capsys, count()
        self.summary = remote.path.parent / "summary.md"

    def checkout(self):
        return self._remote.clone(f"job-{next(self._jobs)}", "--depth=1")

    def environment(self, pull, event=None):
        file = self._remote.path.parent / f"event-{pull.number}.json"
        file.write_text(json.dumps(event or {"pull_request": pull.json()}))
        return {
            "GITHUB_API_URL": self._github.url,
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_EVENT_PATH": str(file),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "no_proxy": "127.0.0.1",
        }

    def run(self, action, pull, *flags, code=0, event=None, checkout=None, **variables):
        with self._monkeypatch.context() as patch:
            for name, value in (self.environment(pull, event) | variables).items():
                patch.setenv(name, value)
            patch.chdir((checkout or self.checkout()).path)
            self._capsys.readouterr()
            done = subprocess.CompletedProcess(
                action, main(["pr", action, *flags]), *self._capsys.readouterr()
            )
        assert done.returncode == code, done.stderr
        return done

    def memory(self):
        """What the remote holds, by content, without the summaries."""
        return {r["content"]: r for r in self._remote.records().values() if r["kind"] != "summary"}

    def summaries(self):
        return [each for each in self._remote.records().values() if each["kind"] == "summary"]
