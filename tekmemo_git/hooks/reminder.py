"""Naming the constraints that a commit is about to touch."""

from __future__ import annotations

import json

from tekmemo_git.gate.sources import staged_paths
from tekmemo_git.git.jobs import start
from tekmemo_git.hooks.background import is_nearly_indexed
from tekmemo_git.hooks.failures import warn_on_failure
from tekmemo_git.model.rows import Row, headline
from tekmemo_git.records.workspace import Workspace, retry_on_damage
from tekmemo_git.system.terminal import counted, notice

_MOST_SHOWN = 3
_WIDTH = 200


def remind(workspace: Workspace) -> None:
    with warn_on_failure("constraints were not looked up"):
        if not is_nearly_indexed(workspace):
            start(workspace.repo, "warm")
            return
        found = _constraints(workspace)
        for record in found[:_MOST_SHOWN]:
            notice(f"constraint: {headline(record, _WIDTH)} ({record['id']})")
        if more := len(found[_MOST_SHOWN:]):
            notice(f"and {counted(more, 'more constraint')}; see `git memo why PATH`")


@retry_on_damage
def _constraints(workspace: Workspace) -> list[Row]:
    index = workspace.index()
    binding = "type = 'record' AND kind = 'constraint' AND status = 'active' AND searchable"
    if not index.rows(f"{binding} LIMIT 1"):
        return []
    docs = json.dumps(index.docs_for_paths(staged_paths(workspace.repo)))
    where = f"doc IN (SELECT value FROM json_each(?)) AND +{binding} ORDER BY created DESC"
    # What was only inferred from prose is not worth interrupting for.
    return [each for each in index.rows(where, docs) if not each["metadata"].get("inferred")]
