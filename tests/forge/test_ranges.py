import pytest

QUEUE = "Queue jobs in Postgres, because we already run it."


@pytest.fixture
def clone(remote):
    clone = remote.clone("ci")
    clone.commit(f"Add the queue\n\nDecision: {QUEUE}", {"queue.py": "pass\n"})
    clone.commit("Fix a typo", {"README.md": "The project.\n"})
    return clone


def test_preview_prints_markdown_and_writes_nothing(clone):
    clone.remember("Workers must never block on I/O.", kind="constraint", paths=["queue.py"])
    tip = clone.tip()
    shown = clone.memo("pr", "preview", "--range", "origin/main..HEAD").stdout
    assert f"**Decision:** {QUEUE}" in shown
    assert "never block" in shown
    assert clone.tip() == tip


def test_record_pushes_once(clone, remote):
    first, again = (clone.json("pr", "record", "--range", "HEAD~2..HEAD") for _ in range(2))
    assert [(each["kind"], each["verdict"]) for each in first["results"]] == [
        ("decision", "new"),
        ("summary", "new"),
    ]
    assert (first["pushed"], again["pushed"]) == (True, False)
    decision = remote.records()[first["results"][0]["id"]]
    assert (decision["status"], decision["paths"]) == ("active", ["queue.py"])


def test_record_works_without_a_remote(clone):
    clone.git("remote", "remove", "origin")
    assert QUEUE in clone.memo("pr", "record", "--range", "HEAD~2...").stdout
    assert len(clone.records()) == 2


@pytest.mark.parametrize("commits", ["HEAD..HEAD", "HEAD~..HEAD"])
def test_a_range_without_statements_records_nothing(clone, commits):
    assert clone.json("pr", "record", "--range", commits)["results"] == []
    assert clone.tip() is None


@pytest.mark.parametrize(
    ("typed", "code", "complaint"),
    [("HEAD", 2, "BASE..HEAD"), ("nope..HEAD", 1, "'nope' is not"), ("--all..HEAD", 1, "is not")],
)
def test_a_bad_range_gets_one_line(clone, typed, code, complaint):
    (line,) = clone.memo("pr", "record", f"--range={typed}", code=code).stderr.splitlines()
    assert complaint in line


def test_a_range_that_a_shallow_clone_cuts_is_refused(clone):
    clone.git("branch", "base", "HEAD~2")
    shallow = clone.clone("shallow", "--depth=1", "--no-single-branch")
    assert "--unshallow" in shallow.memo("pr", "record", "--range=origin/base..", code=1).stderr
