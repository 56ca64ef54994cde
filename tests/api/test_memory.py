from pathlib import Path

import pytest

from tekmemo_git import MemoError, Memory, SecretError
from tests.support import MODEL, Clone, install_plugin

RULE = "Never write card numbers to a log."


def test_it_uses_the_repository_at_its_path_inside_anothers_hook(repo, tmp_path):
    other = Clone.init(tmp_path / "other")
    other.commit("Start")
    other.git("worktree", "add", "-q", "../linked")  # Whose hooks are given GIT_DIR.
    program = f"from tekmemo_git import Memory; Memory('{repo.path}').notes.record('{RULE}')"
    other.write(
        ".git/hooks/pre-commit", f'#!/bin/sh\ntest -n "$GIT_DIR" && python -c "{program}"\n'
    ).chmod(0o755)
    Clone(tmp_path / "linked").commit("Change")
    assert ([each["content"] for each in repo.records().values()], other.tip()) == ([RULE], None)


def test_a_working_tree_that_only_the_variables_tie_to_a_repository(tmp_path, monkeypatch):
    bare, home = Clone.init(tmp_path / "dotfiles.git", "--bare"), tmp_path / "tree"
    home.mkdir()
    monkeypatch.setenv("GIT_DIR", str(bare.path))
    monkeypatch.setenv("GIT_WORK_TREE", str(home))
    Memory(home).notes.record(RULE)
    assert bare.tip()


def test_one_that_lives_long_sees_changed_settings_policy_and_model(repo, model):
    memo = Memory(repo.path)
    memo.notes.record(RULE)
    for options, mode in (
        (("--global", "memo.model", "none"), "lexical"),
        (("memo.model", MODEL), "lexical"),
        (("--global", "--unset", "memo.model"), "hybrid"),
    ):
        repo.git("config", *options)
        assert memo.recall("cards").mode == mode
    repo.write(".tekmemo.toml", "[[gate.rules]]\nid = 'ticket'\npattern = 'ticket-[0-9]{6}'\n")
    with pytest.raises(SecretError):
        memo.notes.record("Log in with " + "ticket-" + "123456")


@pytest.mark.parametrize(
    "filters",
    [
        {"paths": ["src/"]},
        {"paths": "./src"},
        {"paths": [Path("src/billing.py")]},
        {"tags": "billing"},
        {"tags": [" Billing"], "kind": None, "paths": None, "since": None, "where": None},
        {"kind": "Constraint", "since": "7d"},
    ],
)
def test_filters_are_normalised(repo, filters):
    memo = Memory(repo.path)
    key = memo.notes.record(RULE, kind="constraint", tags=["billing"], paths=["src/billing.py"]).id
    memo.notes.record("Cards are shown with their last four digits.")
    assert [each.id for each in memo.notes.list(**filters)] == [key]
    assert [each.id for each in memo.recall("cards", **filters).results] == [key]


@pytest.mark.parametrize(
    "filters",
    [
        {"paths": ["../out"]},
        {"tags": [1]},
        {"kind": "rule"},
        {"since": 3},
        {"since": "soon"},
        {"where": "a=b"},
    ],
)
def test_a_bad_filter_is_refused(repo, filters):
    with pytest.raises(MemoError):
        Memory(repo.path).notes.list(**filters)


def test_a_purge_tells_the_plugins(repo, tmp_path, monkeypatch):
    source = (
        "def memo_written(reason, events):\n    print(reason, *(each['type'] for each in events))\n"
    )
    install_plugin(tmp_path / "site", "sample", source)
    key = repo.remember(RULE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert "purge memory.purged" in repo.memo("purge", key, "--yes").stderr
