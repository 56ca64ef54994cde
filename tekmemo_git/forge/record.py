"""Writing a merged pull request into memory, and sending it to the team."""

from __future__ import annotations

from tekmemo_git.forge.plan import Item, carry_out, is_recorded, plan, summary
from tekmemo_git.forge.protocol import Source
from tekmemo_git.forge.reading import Reading
from tekmemo_git.git.remote import remotes
from tekmemo_git.ingestion.recorder import Recorder
from tekmemo_git.model.rows import Json
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.sync.exchange import fetch, sync


def record(workspace: Workspace, source: Source, dry_run: bool = False) -> Json:
    """Gives each statement's verdict, why any was `dropped`, and whether the ref was `pushed`."""
    merged = [pull for pull in source.pull_requests() if pull.state == "merged"]
    readings = [Reading(workspace, source, pull) for pull in merged]
    stating = [each for each in readings if each.statements or each.reverts]
    is_shared = bool(stating and remotes(workspace.repo))
    if is_shared:
        fetch(workspace)
    items = [item for each in stating for item in _record_one(workspace, each, dry_run)]
    return {
        "results": [item.as_row() for item in items],
        "merged": [pull.id for pull in merged],
        "dropped": [problem for each in readings for problem in each.dropped],
        # Also when nothing changed, since an earlier run may have failed to push.
        "pushed": is_shared and not dry_run and sync(workspace)["sent"],
    }


def _record_one(workspace: Workspace, reading: Reading, dry_run: bool) -> list[Item]:
    with workspace.change("pr record", "system") as change:
        if is_recorded(change, reading.pull):
            return []
        items, recorder = plan(change, reading), Recorder(change, reading.reader)
        if dry_run:
            return items + summary(reading, items)
        done = carry_out(recorder, reading, items)
        recorder.revert(reading.reverts if reading.state.is_merged else ())
        return done + carry_out(recorder, reading, summary(reading, done))
