"""The evidence that bears on a task, for a briefing."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, zip_longest

from tekmemo_git.evidence.places import Place
from tekmemo_git.model.errors import MemoError
from tekmemo_git.model.labels import passage_sources
from tekmemo_git.model.rows import PassageRow, RecordOrNode, commits_of
from tekmemo_git.search.ask.answer import Asked, Asker
from tekmemo_git.search.why.explain import Code, evidence_for
from tekmemo_git.system.terminal import notice

_MOST, _FOR_A_PATH, _MAX_PATHS = 5, 2, 5


def task_evidence(
    asker: Asker, query: str, paths: Sequence[str], records: Sequence[RecordOrNode]
) -> list[PassageRow]:
    """What answers `query`, and what explains `paths`, unless one of `records` says it already.

    An agent may act on what it reads, so nothing is given that may no longer hold.
    """
    workspace = asker.search.workspace
    if workspace.as_of:  # Evidence is read from HEAD.
        return []
    try:
        found = [asker.ask(Asked(query)).results] if query else []
        for path in paths[:_MAX_PATHS]:
            found.append(evidence_for(workspace, Code(workspace.repo, Place(path)), _FOR_A_PATH))
    except MemoError as error:
        notice(f"evidence is left out: {error}")
        return []
    cited = {commit for row in records if "sourceRefs" in row for commit in commits_of(row)}
    distinct = {
        passage_sources(row)[0]: row
        for row in chain.from_iterable(zip_longest(*found))
        if row and not ("id" in row or "marks" in row or row.get("commit") in cited)
    }
    return list(distinct.values())[:_MOST]
