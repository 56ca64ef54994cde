"""GitLab cannot be run here, so this server follows its REST documentation."""

import json
import os
import threading
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.forge.github import BEFORE_MERGE, MERGED_AT, Handler

QUEUE = "Queue jobs in Postgres, because we already run it."
TWICE = "A job must be safe to run twice."
TOKEN, BOT = "project-token", "project_7_bot_1a2b"
HEAD, SQUASH, MERGE = (letter * 40 for letter in "abc")
USERS = {"will": (1, 30), "olga": (2, 20), "stranger": (3, None), BOT: (4, 20)}


def user(name):
    return {"id": USERS[name][0], "username": name}


def commit(sha, message):
    author = {"author_name": "Will", "author_email": "will@example.com"}
    return {"id": sha, "message": message, "authored_date": BEFORE_MERGE, **author}


class GitLab(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.notes = f"http://127.0.0.1:{self.server_port}", []
        self.request = {
            "iid": 1,
            "title": "Add the queue",
            "description": None,
            "author": user("will"),
            "state": "opened",
            "target_branch": "main",
            "sha": HEAD,
            "merged_at": None,
            "merge_commit_sha": None,
            "squash_commit_sha": None,
            "created_at": BEFORE_MERGE,
            "updated_at": MERGED_AT,
            "web_url": f"{self.url}/acme/web/shop/-/merge_requests/1",
        }

    def note(self, name, body, **more):
        said = {"body": body, "author": user(name), "created_at": BEFORE_MERGE, "system": False}
        self.notes.append({"id": len(self.notes) + 1, **said, **more})
        return self.notes[-1]

    def answer(self, method, target, headers, body):
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "401 Unauthorized"}, {}
        url = urlsplit(target)
        path = url.path.replace("acme%2Fweb%2Fshop", "7").removeprefix("/api/v4/")
        found = self._find(method, path.removeprefix("projects/").split("/"), body)
        if not isinstance(found, list):
            return (200, found, {}) if found else (404, {"message": "404 Not found"}, {})
        page = int(dict(parse_qsl(url.query)).get("page", 1))
        link = {"Link": f'<{self.url}{url.path}?page={page + 1}>; rel="next"'}
        return 200, found[page * 2 - 2 : page * 2], link if found[page * 2 :] else {}

    def _find(self, method, path, body):
        match [method, *path]:
            case ["GET", "user"]:
                return user(BOT)
            case ["GET", "7"]:
                return {"default_branch": "main"}
            case ["GET", "7", "members", "all", key]:
                level = next(level for number, level in USERS.values() if number == int(key))
                return level and {"access_level": level}
            case ["GET", "7", "merge_requests"] | [
                "GET",
                "7",
                "repository",
                _,
                _,
                "merge_requests",
            ]:
                return [self.request]
            case ["GET", "7", "repository", "commits", sha]:
                return commit(sha, "Add the queue")
            case ["GET", "7", *_, "diff" | "diffs"]:
                return [{"old_path": "queue.py", "new_path": "queue.py"}]
            case [_, "7", "merge_requests", "1", *rest]:
                return self._in_request([method, *rest], body)

    def _in_request(self, request, body):
        match request:
            case ["GET"]:
                return self.request
            case ["GET", "commits"]:
                return [commit(HEAD, f"Add it\n\nDecision: {QUEUE}")]
            case ["GET", "notes"]:
                return self.notes[::-1]
            case ["POST", "notes"]:
                return self.note(BOT, body["body"])
            case ["PUT", "notes", key]:
                self.notes[int(key) - 1].update(body)
                return self.notes[int(key) - 1]


@pytest.fixture
def gitlab(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = GitLab()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def job(gitlab, **more):
    given = {"GITLAB_CI": "true", "CI_API_V4_URL": f"{gitlab.url}/api/v4", "CI_PROJECT_ID": "7"}
    return {**os.environ, **given, "CI_JOB_TOKEN": "own", "GITLAB_TOKEN": TOKEN, **more}


@pytest.mark.parametrize(("squash", "merge"), [(None, MERGE), (SQUASH, MERGE), (None, None)])
def test_a_merge_request_is_previewed_and_recorded(gitlab, remote, squash, merge):
    checkout, preview = remote.clone("job"), job(gitlab, CI_MERGE_REQUEST_IID="1")
    gitlab.note("will", "Goal: Drain the queue within a minute.")
    gitlab.note("will", "Decision: Keep the layoffs quiet until June.", internal=True)
    for name in ("olga", "stranger"):
        gitlab.note(name, f"/remember Whatever {name} says is to be done.")
    checkout.memo("pr", "preview", env=preview)
    ours = gitlab.notes[-1]
    ours["body"] = ours["body"].replace("- [x] **Goal", "- [ ] **Goal")
    gitlab.note("will", f"/remember constraint: {TWICE}", position={"new_path": "worker.py"})
    checkout.memo("pr", "preview", env=preview)
    assert (len(gitlab.notes), TWICE in ours["body"]) == (6, True)

    gitlab.request |= {"state": "merged", "merged_at": MERGED_AT}
    gitlab.request |= {"squash_commit_sha": squash, "merge_commit_sha": merge}
    checkout.memo("pr", "record", env=job(gitlab, CI_COMMIT_SHA=merge or HEAD))
    found = {r["content"]: r["paths"] for r in remote.records().values() if r["kind"] != "summary"}
    assert found == {QUEUE: ["queue.py"], TWICE: ["worker.py"]}


def test_a_job_with_only_its_own_token_is_told_what_to_set(gitlab, remote):
    variables = job(gitlab, CI_MERGE_REQUEST_IID="1", GITLAB_TOKEN="")
    (line,) = remote.clone("job").memo("pr", "preview", env=variables, code=1).stderr.splitlines()
    assert "set GITLAB_TOKEN" in line
    assert "cannot comment" in line


def test_discussions_are_fetched_for_a_project_in_a_subgroup(gitlab, repo):
    reason = "We poll the bank because its firewall blocks our webhooks."
    gitlab.note("will", reason)
    gitlab.note("will", "changed the description because of polling the bank", system=True)
    gitlab.note(BOT, "We poll the bank because a robot says so.")
    repo.git("remote", "add", "origin", "git@code.example:acme/web/shop.git")
    repo.git("config", "memo.forge", "GitLab")
    repo.git("config", "memo.forgeUrl", gitlab.url)
    fetched = repo.memo("pr", "fetch", "--json", env={**os.environ, "GITLAB_TOKEN": TOKEN})
    assert json.loads(fetched.stdout) == {"pullRequests": 1, "remarks": 2}
    (found,) = repo.json("ask", "why do we poll the bank?")["results"]
    assert (found["text"], found["member"]) == (reason, True)
    assert found["url"].endswith("/merge_requests/1#note_1")
