"""Random work in several clones, against a simple model of what should be in force."""

import itertools
import random
import re

import pytest

from tekmemo_git import Memory
from tekmemo_git.records import lifecycle


class Team:
    """No hook is installed, so each sync has to make up for any number of skipped ones."""

    def __init__(self, remote, seed):
        self.chance, self.numbers, self.rejected = random.Random(seed), itertools.count(), set()
        self.remote, self.clones = remote, [remote.clone(name) for name in ("ann", "bob", "cat")]
        for clone in self.clones:
            clone.git("config", "memo.model", "none")
            Memory(clone.path).sync()

    def step(self):
        clone = self.chance.choice(self.clones)
        steps = [self.commit] * 4 + [self.push, self.revert] * 3 + [self.branch] * 2
        self.chance.choice([*steps, self.amend, self.reject, self.pull])(clone)
        if self.chance.random() < 0.5:
            Memory(clone.path).sync()

    def commit(self, clone, *options):
        number, known = next(self.numbers), self.shared(clone)
        message = f"Step {number}\n\nDecision: Keep option {number} for the sake of speed."
        if known and self.chance.random() < 0.5:
            message += f"\nSupersedes: {self.chance.choice(known).id}"
        clone.write(f"{number}.py", f"option = {number}\n")
        clone.git("add", "-A")
        clone.git("commit", "-qm", message, *options)

    def amend(self, clone):
        if clone.git("rev-list", "origin/main..main"):
            self.commit(clone, "--amend")

    def revert(self, clone):
        """Only what is pushed, since a rebase would change the hash that the message names."""
        self.push(clone)
        commits = clone.git("rev-list", "--min-parents=1", "main").split()
        if (
            commits
            and clone.run(
                "git", "revert", "--no-edit", self.chance.choice(commits[:4]), code=None
            ).returncode
        ):
            clone.git("reset", "-q", "--hard")
        if self.chance.random() < 0.7:
            self.push(clone)

    def branch(self, clone):
        """A pull request, which is squashed with its title alone or abandoned."""
        self.push(clone)
        clone.git("checkout", "-q", "-b", "feature")
        self.commit(clone)
        clone.git("push", "-q", "origin", "feature")
        Memory(clone.path).sync()
        trailers = clone.git("log", "-1", "--format=%b")
        clone.git("checkout", "-q", "main")
        if self.chance.random() < 0.6:
            clone.git("merge", "-q", "--squash", "feature")
            clone.git("commit", "-qm", "Squash")
            clone.git("push", "-q")
            self.remote.git("notes", "add", "-m", trailers, "main")  # For the model alone.
        clone.git("push", "-q", "origin", ":feature")
        clone.git("branch", "-D", "feature")

    def reject(self, clone):
        if known := self.shared(clone):
            self.rejected.add(
                Memory(clone.path)
                .notes.edit(self.chance.choice(known).id, status="rejected")
                .content
            )

    def pull(self, clone):
        if clone.run("git", "pull", "-q", "--rebase", code=None).returncode:
            clone.git("rebase", "--skip")

    def push(self, clone):
        self.pull(clone)
        clone.git("push", "-q")

    def shared(self, clone):
        found = (
            each
            for each in Memory(clone.path).notes.list(all=True)
            if "pending" not in each.model_extra
        )
        return sorted(found, key=lambda each: each.content)

    def expected(self, texts):
        """What main states, unless reverted, rejected or replaced by one that stands."""
        entries = self.remote.git("log", "-z", "--format=%H %B%N", "main").split("\0")
        reverted, stated, replaces = set(), set(), {}
        for entry in entries:
            if entry[:40] not in reverted:
                reverted.update(re.findall(r"This reverts commit (\w+)", entry))
                stated.update(re.findall(r"Decision: (.*)", entry))
        for record in texts.values():
            replaces[record.content] = [
                texts[key].content for key in record.supersedes if key in texts
            ]
        standing = stated - self.rejected
        replaced = [old for text in standing for old in replaces[text]]
        for text in replaced:
            replaced += replaces[text]
        return standing - set(replaced)


@pytest.mark.parametrize("seed", [0, 1, 2, 55])  # In the last, a record and its revert cross.
def test_every_clone_ends_with_what_the_model_has_in_force(remote, seed):
    team = Team(remote, seed)
    for _ in range(25):
        team.step()
    for clone in team.clones * 2:
        team.push(clone)
        Memory(clone.path).sync()
    for clone in team.clones:
        Memory(clone.path).sync()
        records = {each.id: each for each in Memory(clone.path).notes.list(all=True)}
        live = {each.content: each.status for each in Memory(clone.path).notes.list()}
        assert live == dict.fromkeys(team.expected(records), "active")


def test_a_stored_record_gives_back_facts_with_the_same_outcome():
    statuses = ("active", "proposed", "superseded", "rejected", "withdrawn")
    commits = (None, "unmerged", "merged", "reverted", "dropped", "abandoned")
    for facts in itertools.product(statuses, commits, (True, False), (None, True, False), [True]):
        outcome = lifecycle.decide(facts := lifecycle.Facts(*facts))
        metadata = {"captured": not facts.is_confirmed, "statusReason": outcome.reason}
        assert (
            lifecycle.decide(lifecycle.facts_of({"status": outcome.status, "metadata": metadata}))
            == outcome
        )
