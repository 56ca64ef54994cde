"""Learning from the remote which branches have been deleted."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from tekmemo_git.ingestion.update import awaits_remote_branches, update
from tekmemo_git.records.repair import repair_statuses
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.sync.transport import Transport


def follow_remote_branches(
    workspace: Workspace,
    transport: Transport,
    pushing: Mapping[str, str] | None = None,
    deleting: Collection[str] = (),
) -> None:
    """The remote is asked only while one of its branches holds a proposal."""
    if awaits_remote_branches(workspace):
        branches = {ref: tip for ref, tip in transport.branches().items() if ref not in deleting}
        update(workspace, pushing, branches)
    else:
        repair_statuses(workspace)
