import pytest


@pytest.fixture
def guesses(repo):
    """Ids of three inferred records, in the order in which they are asked about."""
    repo.remember("A person said this, so it needs no review.")
    guess = {"kind": "decision", "confidence": 0.5, "metadata": {"inferred": True}}
    return [
        repo.remember(f"A guess that was made in {year}.", createdAt=f"{year}-01-01", **guess)
        for year in (2003, 2002, 2001)
    ]


def waiting(repo):
    return [record["id"] for record in repo.json("review")["results"]]


def test_each_answer_is_saved_and_a_skipped_record_waits(repo, guesses):
    done = repo.memo("review", stdin="what?\nA\nreject\n\n")
    assert done.stdout == f"Accepted {guesses[0]}\nRejected {guesses[1]}\n"
    assert "1 record left" in done.stderr
    assert "confidence" not in repo.records()[guesses[0]]
    assert waiting(repo) == guesses[2:]


def test_an_edit_accepts_the_record_in_the_new_words(repo, guesses, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "echo 'We decided this, and here is why.' >")
    repo.memo("review", stdin="e\nq\n")
    assert repo.records()[guesses[0]]["content"] == "We decided this, and here is why."
    assert waiting(repo) == guesses[1:]


def test_a_failed_edit_asks_again(repo, guesses):
    done = repo.memo("review", stdin="e\nr\n")
    assert "the editor (false) failed" in done.stderr
    assert done.stdout == f"Rejected {guesses[0]}\n"


def test_with_nobody_to_ask_it_lists(repo, guesses):
    assert [line.split()[0] for line in repo.memo("review").stdout.splitlines()] == guesses


def test_accepting_a_proposal_retires_what_it_supersedes(repo):
    old = repo.remember("Jobs are queued in Redis, for speed.")
    new = repo.remember("Jobs are queued in Postgres.", status="proposed", supersedes=[old])
    assert repo.json("review", "--accept", new[:10])["results"][0]["status"] == "active"
    assert repo.records()[old]["status"] == "superseded"


def test_flags_settle_all_or_nothing(repo, guesses):
    repo.memo("review", "--accept", guesses[0], "--reject", "mem_unknown", code=1)
    repo.memo("review", "--accept", guesses[0], "--reject", guesses[0], code=2)
    assert waiting(repo) == guesses
