import os
import subprocess

import pytest

from tests.forge.github import AFTER_MERGE, BOT, MERGED_AT

QUEUE = "Queue jobs in Postgres, because we already run it."
RETRY = "Retry a job at most five times, then park it."
PROSE = "We chose polling instead of webhooks because the firewall blocks inbound calls."


def test_a_merge_records_each_source_and_one_summary(ci, github):
    pull = github.open(f"{PROSE}\r\n\r\n## Decisions\r\n\r\n- {QUEUE}\r\n", files=["a.py", "b.py"])
    commit = pull.commit(f"Limit retries\n\nConstraint: {RETRY}", ["a.py"])
    pull.review("maria", "/remember goal: Drain the queue within a minute.")
    pull.comment_on("b.py", "will", "Constraint: This module must not import the web layer.")
    ci.run("record", pull.merge())

    memory, (summary,) = ci.memory(), ci.summaries()
    assert sorted((r["kind"], r["author"].split()[0], r["paths"]) for r in memory.values()) == [
        ("constraint", "Olga", ["a.py"]),
        ("constraint", "will", ["b.py"]),
        ("decision", "olga", ["a.py", "b.py"]),
        ("decision", "olga", ["a.py", "b.py"]),
        ("goal", "maria", ["a.py", "b.py"]),
    ]
    assert memory[PROSE]["metadata"]["inferred"]
    assert {"sourceType": "commit", "sourceId": commit} in memory[RETRY]["sourceRefs"]
    assert summary["content"].startswith("Pull request #1 by olga: Add the queue")
    for record in (summary, *memory.values()):
        assert record["status"] == "active"
        assert record["sourceRefs"][0] == {"sourceType": "pr", "sourceId": "#1", "url": pull.url}
        assert record["metadata"]["occurredAt"] == MERGED_AT
        assert record["metadata"]["prAuthor"] == "olga"


def test_only_people_with_write_access_are_heard(ci, github):
    pull = github.open()
    for name in ("maria", "will", "tess", "olga", "stranger", None):
        pull.comment(name, f"/remember This is what {name} wants us all to keep in mind.")
    pull.review("will", f"/remember {QUEUE}", state="PENDING")
    ci.run("record", pull.merge())
    assert {each["author"] for each in ci.memory().values()} == {"maria", "will"}
    assert len(ci.memory()) == 2


def test_it_fails_rather_than_lose_a_maintainers_words(ci, github, remote):
    github.hides_permissions = True
    pull = github.open(f"Decision: {QUEUE}")
    pull.comment("will", f"/remember {RETRY}")
    assert "permissions" in ci.run("record", pull.merge(), code=1).stderr
    assert remote.tip() is None


@pytest.mark.parametrize("state", ["open", "closed"])
def test_an_unmerged_pull_request_records_nothing(ci, github, remote, state):
    pull = github.open(f"Decision: {QUEUE}", state=state)
    assert "nothing was merged" in ci.run("record", pull).stderr
    assert remote.tip() is None


def test_routine_work_and_bots_record_nothing(ci, github, remote):
    routine = github.open("## Checklist\n\n- [x] Tests pass\n\n> Decision: quoted", "Fix a typo")
    routine.commit("Fix a typo")
    routine.comment("maria", "Thanks!")
    routine.comment("coverage[bot]", f"Decision: {QUEUE}")
    bump = github.open(f"BREAKING CHANGE: {RETRY}", "Bump x from 1 to 2", "dependabot[bot]")
    bump.commit(f"Bump x from 1 to 2\n\nDecision: {QUEUE}", author="dependabot[bot]")
    for pull in (routine, bump):
        assert "nothing new to remember" in ci.run("record", pull.merge()).stderr
    assert remote.tip() is None


@pytest.mark.parametrize("login", [BOT, "maria"])
def test_the_bot_never_learns_from_its_own_comment(ci, github, remote, login):
    github.login = login
    pull = github.open(f"Decision: {QUEUE}")
    ci.run("preview", pull)
    pull.conversation[0]["body"] += f"\n\nDecision: {RETRY}"
    pull.body = ""
    ci.run("record", pull.merge())
    assert remote.tip() is None


def test_a_replay_changes_nothing_whatever_happened_since(ci, github, remote):
    pull = github.open(f"Decision: {QUEUE}\nConstraint: {RETRY}\nGoal: Ship the queue by June.")
    ci.run("record", pull.merge())
    teammate, memory = remote.clone("teammate"), ci.memory()
    teammate.memo("sync")
    teammate.memo("forget", memory[QUEUE]["id"])
    teammate.memo("edit", memory[RETRY]["id"], "--path", "retry.py")
    teammate.memo("sync")
    tip = remote.tip()

    pull.body += "\nDecision: Something that was added when nobody was looking."
    assert "nothing new to remember in #1" in ci.run("record", pull).stderr
    assert remote.tip() == tip


def test_a_comment_after_the_merge_is_not_read(ci, github, remote):
    pull = github.open().merge()
    pull.comment("maria", f"/remember {QUEUE}", AFTER_MERGE)
    ci.run("record", pull)
    assert remote.tip() is None


def test_a_dry_run_writes_nothing(ci, github, remote):
    checkout, pull = ci.checkout(), github.open(f"Decision: {QUEUE}").merge()
    assert QUEUE in ci.run("record", pull, "--dry-run", checkout=checkout).stdout
    assert (remote.tip(), checkout.tip()) == (None, None)


def test_an_unticked_statement_is_never_stored(ci, github, remote):
    pull = github.open(f"Decision: {QUEUE}\nConstraint: {RETRY}")
    ci.run("preview", pull)
    pull.untick("Postgres")
    ci.run("record", pull.merge())
    assert list(ci.memory()) == [RETRY]
    assert "Postgres" not in remote.git("log", "-p", "refs/memo/main")


def test_a_person_can_still_remember_what_was_unticked(ci, github, remote):
    pull = github.open(f"Decision: {QUEUE}")
    ci.run("preview", pull)
    pull.untick("Postgres")
    ci.run("record", pull.merge())
    assert remote.records() == {}

    teammate = remote.clone("teammate")
    teammate.memo("sync")
    teammate.remember(QUEUE, kind="decision")
    teammate.memo("sync")
    ci.run("record", pull)
    assert ci.memory()[QUEUE]["status"] == "active"


def test_a_copy_of_our_comment_unticks_nothing(ci, github):
    pull = github.open(f"Decision: {QUEUE}")
    ci.run("preview", pull)
    copy = pull.comment("olga", pull.preview.replace("[x]", "[ ]"), "2026-01-01T00:00:00Z")
    ci.run("preview", pull)
    ci.run("record", pull.merge())
    assert list(ci.memory()) == [QUEUE]
    assert "[ ]" in copy["body"]


def test_a_refused_statement_does_not_stop_the_others(ci, github):
    ci.run("record", github.open(f"Decision: {QUEUE}").merge())
    pull = github.open(f"Goal: Replace something by June.\nSupersedes: mem_\nConstraint: {RETRY}")
    assert "starts several ids" in ci.run("record", pull.merge()).stderr
    assert set(ci.memory()) == {QUEUE, RETRY}


def test_a_merge_into_another_branch_only_proposes(ci, github):
    ci.run("record", github.open(f"Decision: {QUEUE}", base="next").merge())
    assert ci.memory()[QUEUE]["status"] == "proposed"


def test_a_trailer_that_the_merger_adds_is_recorded(ci, github):
    ci.run("record", github.open().merge(f"Add the queue (#1)\n\nDecision: {QUEUE}"))
    assert list(ci.memory()) == [QUEUE]


def test_three_merges_at_once_all_arrive(ci, github, remote):
    # Holds each first push until all three have been made, so that two must lose the race.
    arrivals = remote.path / "arrivals"
    wait = f'for _ in $(seq 300); do [ "$(wc -l <{arrivals})" -ge 3 ] && exit; sleep 0.1; done'
    remote.write("hooks/pre-receive", f"#!/bin/sh\necho >>{arrivals}\n{wait}\n").chmod(0o755)
    pulls = [github.open(f"Decision: Shard {n} gets a queue of its own.").merge() for n in "abc"]
    jobs = [
        subprocess.Popen(
            ["git", "memo", "pr", "record"],
            cwd=ci.checkout().path,
            env=os.environ | ci.environment(pull),
        )
        for pull in pulls
    ]
    assert [job.wait() for job in jobs] == [0, 0, 0]
    assert (len(ci.memory()), len(ci.summaries())) == (3, 3)
    assert len(arrivals.read_text()) > 3


def test_a_refused_push_fails_the_job_and_the_next_run_sends_it(ci, github, remote):
    hook = remote.write("hooks/pre-receive", "#!/bin/sh\necho Closed for the night\nexit 1\n")
    hook.chmod(0o755)
    checkout, pull = ci.checkout(), github.open(f"Decision: {QUEUE}").merge()
    assert "Closed for the night" in ci.run("record", pull, checkout=checkout, code=1).stderr
    hook.unlink()
    ci.run("record", pull, checkout=checkout)
    assert list(ci.memory()) == [QUEUE]
