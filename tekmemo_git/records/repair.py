"""Putting supersession right after a merge, which joins records one by one.

One clone may reject a successor while another adds one, and an older release restores nothing.
"""

from __future__ import annotations

from tekmemo_git.model.rows import RecordRow
from tekmemo_git.records import lifecycle
from tekmemo_git.records.workspace import Workspace, retry_on_damage


def repair_supersession(workspace: Workspace) -> None:
    if keys := _in_doubt(workspace):
        from tekmemo_git.records.save import update_replaced

        with workspace.change("repair", "system") as change:
            update_replaced(change, keys)


@retry_on_damage
def _in_doubt(workspace: Workspace) -> list[str]:
    """Never a record whose status a person or a document may have set."""
    index = workspace.index()

    def shared_successors(key: str) -> list[RecordRow]:
        return [each for each in index.superseding(key) if "pending" not in each]

    retired = index.supersessions("superseded", ("rejected", "withdrawn"))
    active = index.supersessions("active", lifecycle.REPLACING)
    return [
        record["id"]
        for record in (*retired, *active)
        if record.get("source") != "adr" or record["status"] == "active"
        if (was := lifecycle.facts_of(record).is_replaced) is not None
        and was != lifecycle.is_replaced(record["id"], shared_successors)
    ]
