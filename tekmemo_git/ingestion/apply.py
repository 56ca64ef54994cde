"""The writes that follow from what has happened to commits."""

from __future__ import annotations

from tekmemo_git.git.branches import CommitState
from tekmemo_git.git.history import commits_by_id, present
from tekmemo_git.ingestion.news import CommitNews
from tekmemo_git.ingestion.recorder import Recorder, is_automatic
from tekmemo_git.ingestion.statements import Statement
from tekmemo_git.model.rows import NewRecord, RecordRow, commits_of, is_inferred, reverts_of
from tekmemo_git.records.lifecycle import Commits, News, facts_of
from tekmemo_git.records.matching import automatic_id, statement_id
from tekmemo_git.records.private import read_private, write_private
from tekmemo_git.records.save import save
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.system.terminal import notice


def apply_news(workspace: Workspace, news: CommitNews) -> list[RecordRow]:
    """Gives the records that it created."""
    with workspace.change("capture", "system") as change:
        recorder = Recorder(change, news.reader)
        for commit in dict.fromkeys([*news.moved, *news.squashes.values()]):
            _advance(recorder, news, commit)
        _follow_reverts(recorder, news)
        told = list(news.reader.dropped)  # Commits that are only read again were warned of before.
        for record in change.citing(*news.lost):
            _follow_loss(recorder, news, record["id"])
        news.reader.dropped = told
        private = _mirror_adrs(workspace, recorder, news) | _private_reverts(recorder, news)
        created = [each for each in recorder.results if each["created"]]
    write_private(workspace.repo, private)
    for problem in news.reader.dropped:
        notice(f"a statement is not recorded from {problem}")
    return created


def _advance(recorder: Recorder, news: CommitNews, commit: str) -> None:
    """Record what a commit that is new, or has come further, states or brings along."""
    change, state, statements = recorder.change, news.states[commit], news.statements(commit)
    squashed = [source for source, squash in news.squashes.items() if squash == commit]
    brought = [record for record in change.citing(*squashed) if _awaits_merge(record, news)]
    if not statements and state.is_merged:
        brought += filter(is_automatic, change.citing(commit))
    reworded = _reworded(brought, statements)
    for statement in statements:
        if old := reworded.get(statement.id):
            _reword(recorder, old, statement, state)
        else:
            recorder.add(statement, state)
    for record in filter(None, (change.record(each["id"]) for each in brought)):
        is_own = commit in commits_of(record) or squashed
        if is_own and record["id"] not in (old["id"] for old in reworded.values()):
            recorder.land(record, commit, state)


def _awaits_merge(record: RecordRow, news: CommitNews) -> bool:
    """One whose squash was rewritten waits for the new squash."""
    is_open = facts_of(record).commits in ("unmerged", "abandoned")
    return is_open or news.history.dropped.intersection(news.squashes, commits_of(record)) != set()


def _reworded(brought: list[RecordRow], statements: list[Statement]) -> dict[str, RecordRow]:
    if not (brought and statements):
        return {}
    from tekmemo_git.ingestion.squashes import rewordings

    pairs = rewordings(brought, [each.record for each in statements])
    return {statement_id(new): old for old, new in pairs}


def _reword(recorder: Recorder, old: RecordRow, statement: Statement, state: CommitState) -> None:
    from tekmemo_git.ingestion.squashes import in_place_of

    given = in_place_of(old, statement.record)
    if record := recorder.add(statement._replace(record=given), state):
        # A clone that never had the branch may have been first, with all of the squash's files.
        if not facts_of(record).is_confirmed:
            save(recorder.change, record, {**record, "paths": given["paths"]})
        recorder.lose(old, "dropped")


def _follow_reverts(recorder: Recorder, news: CommitNews) -> None:
    recorder.forget_reverts(news.history.unmerged | news.history.dropped)
    recorder.revert(each for each in news.reverts if all(news.states[each.commit]))


def _follow_loss(recorder: Recorder, news: CommitNews, key: str) -> None:
    """Tie a record to the commits that still state it, or tell the lifecycle that none does."""
    record, history = recorder.change.record(key), news.history
    if not record or is_inferred(record) or news.lost.isdisjoint(cited := commits_of(record)):
        return
    how: Commits = "dropped" if news.dropped.intersection(cited) else "abandoned"
    watched = [commit for commit in news.states if commit not in news.ended]
    said = _stating(recorder, news, key, watched)
    live = [commit for commit in cited if commit not in news.ended] or list(said)
    if not live and how == "abandoned":  # A branch that was rebased on the forge is not abandoned.
        live = list(_stating(recorder, news, key, history.pushed_unmerged()))
    before = history.before.waiting
    was_merged = any(
        c in history.unmerged | history.dropped or before.get(c, (False,))[0] for c in cited
    )
    # This clone may be behind the one that saw it merged.
    may_fall = was_merged or facts_of(record).commits not in ("merged", "reverted")
    if live:
        record = recorder.retie(record, live, list(said.values()))
        known = present(history.repo, live)
        is_merged = known != {*live} or any(
            each.is_merged for each in history.states(known).values()
        )
        if history.unmerged.intersection(cited) and not is_merged:
            recorder.lose(record, "unmerged")
    elif may_fall and facts_of(record).commits != "dropped":
        recorder.lose(record, how)


def _stating(
    recorder: Recorder, news: CommitNews, key: str, commits: list[str]
) -> dict[str, NewRecord]:
    found = ((commit, each.record) for commit in commits for each in news.statements(commit))
    return {commit: given for commit, given in found if automatic_id(recorder.change, given) == key}


def _private_reverts(recorder: Recorder, news: CommitNews) -> dict[str, News]:
    """What the reverts on this clone's default branch do until they are pushed."""
    private = [each for each in news.reverts if news.states[each.commit] == (True, False)]
    records = recorder.change.citing(*(each.target for each in private))
    found = {each["id"]: recorder.revert_news(each, reverts_of(each) + private) for each in records}
    return {key: each for key, each in found.items() if each}


def _mirror_adrs(workspace: Workspace, recorder: Recorder, news: CommitNews) -> dict[str, News]:
    """Gives what unpushed changes to ADRs say of shared records."""
    repo = workspace.repo
    if not news.has_adr_news:
        return {key: each for key, each in read_private(repo).items() if "said" in each}
    from tekmemo_git.ingestion.adrs import Adrs
    from tekmemo_git.ingestion.mirror import mirror_private, mirror_shared

    alive = [each for each in news.adr_commits if each not in news.abandoned]
    states = {commit: news.states[commit.id] for commit in commits_by_id(repo, alive)}
    changed = {name for commit, state in states.items() if all(state) for name in commit.paths}
    if (changed or news.dropped_adrs) and (tip := news.history.shared_tip()):
        mirror_shared(
            recorder,
            news.reader,
            Adrs(workspace, tip),
            changed | news.dropped_adrs,
            news.dropped_adrs,
        )
    waiting = {commit: state for commit, state in states.items() if not all(state)}
    return mirror_private(workspace, recorder, news.reader, waiting)
