"""Writing a merged pull request into memory, and sending it to the team."""

from __future__ import annotations

from tekmemo_git.bot.forge import Source
from tekmemo_git.bot.reading import Reading
from tekmemo_git.bot.settle import carry_out, plan, summary
from tekmemo_git.rows import Row
from tekmemo_git.sync.exchange import fetch, sync
from tekmemo_git.sync.remote import remotes
from tekmemo_git.workspace import Workspace


def record(workspace: Workspace, source: Source, dry_run: bool = False) -> Row:
    """Gives each statement's verdict, why any was `dropped`, and whether the ref was `pushed`."""
    reading = Reading(workspace, source)
    outcome = {"pr": reading.pull.id, "state": reading.pull.state, "dropped": [], "pushed": False}
    if reading.pull.state != "merged":
        return {"results": [], **outcome}
    statements, unticked = reading.statements, reading.unticked
    is_shared = bool(statements and remotes(workspace.repo))
    if is_shared:
        fetch(workspace)
    with workspace.change("pr record", "system") as change:
        items = plan(change, statements, unticked)
        items += filter(None, [summary(change, reading, items)])
        if not dry_run:
            carry_out(change, reading, items)
    # Also when nothing changed, since an earlier run may have failed to push.
    outcome["pushed"] = is_shared and not dry_run and sync(workspace)["sent"]
    return {"results": [item.as_row() for item in items], **outcome, "dropped": reading.dropped}
