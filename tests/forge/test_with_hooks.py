"""One statement, seen by the author's hooks, by the bot and by a backfill."""

import pytest

from tests.forge.github import push_of

OLD = "Queue jobs in Redis, for its speed."
QUEUE = "Queue jobs in Postgres, because we already run it."
PROSE = "We chose polling instead of webhooks because the firewall blocks inbound calls."


class Story:
    """An author with hooks has pushed a branch that supersedes a decision, and opened a PR."""

    def __init__(self, github, remote):
        self.remote, self.author = remote, remote.clone("author")
        self.author.memo("init", "--no-model")
        old = self.author.remember(OLD, kind="decision")
        self.author.git("switch", "-qc", "topic")
        self.message = f"Move the queue\n\nDecision: {QUEUE}\nSupersedes: {old}"
        self.commit = self.author.commit(self.message, {"queue.py": "pass\n"})
        self.author.git("push", "-q", "origin", "topic")
        self.pull = github.open(PROSE, "Move the queue")
        self.pull.commit(self.message, sha=self.commit)

    def merge(self, method):
        host = self.remote.clone("host")
        host.commit("Meanwhile", {"other.py": "pass\n"})
        if method == "rebase":
            host.git("cherry-pick", self.commit)
        else:
            host.git("merge", "--no-commit", f"--{method}", self.commit)
            squashed = f"Move the queue (#1)\n\n{PROSE}\n\n* {self.message}"
            host.commit(squashed if method == "squash" else "Merge pull request #1 from a/topic")
        host.git("push", "-q", "origin", "main", ":topic")
        self.landed = host.git("rev-parse", "HEAD")
        self.pull.merge(host.git("log", "-1", "--format=%B"), self.landed)
        return push_of(self.landed)

    def author_catches_up(self):
        self.author.git("switch", "-q", "main")
        self.author.git("pull", "-q", "--prune")
        self.author.git("branch", "-qD", "topic")
        self.author.memo("backfill")
        self.author.memo("sync")


@pytest.fixture
def story(github, remote):
    return Story(github, remote)


def statuses(remote):
    return sorted((r["content"], r["status"]) for r in remote.records().values())


@pytest.mark.parametrize(
    ("method", "first"),
    [("no-ff", "hooks"), ("rebase", "bot"), ("squash", "hooks")],
)
def test_nothing_is_dropped_or_doubled(ci, story, remote, method, first):
    assert (QUEUE, "proposed") in statuses(remote)
    event = story.merge(method)
    steps = [story.author_catches_up, lambda: ci.run("record", story.pull, event=event)]
    for step in steps if first == "hooks" else reversed(steps):
        step()
    tip = remote.tip()
    ci.run("record", story.pull, event=event)

    assert remote.tip() == tip
    _, *marked, inferred = statuses(remote)
    assert marked == [(QUEUE, "active"), (OLD, "superseded")]
    assert inferred[0].startswith(PROSE)
    assert len(ci.summaries()) == 1
    assert {"sourceType": "commit", "sourceId": story.landed} in ci.memory()[QUEUE]["sourceRefs"]


@pytest.mark.parametrize("first", ["bot", "hooks"])
def test_what_was_unticked_stays_out(ci, story, remote, first):
    ci.run("preview", story.pull)
    story.pull.untick("Postgres")
    story.pull.untick("polling")
    event = story.merge("squash")
    steps = [story.author_catches_up, lambda: ci.run("record", story.pull, event=event)]
    for step in steps if first == "hooks" else reversed(steps):
        step()
    story.author.memo("sync")
    assert statuses(remote) == statuses(story.author) == [(OLD, "active")]
