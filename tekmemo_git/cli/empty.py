"""Saying why a command has nothing to show."""

from tekmemo_git.records.workspace import Workspace
from tekmemo_git.search.empty import why_empty
from tekmemo_git.system.terminal import notice


def explain_empty(workspace: Workspace, otherwise: str) -> None:
    notice(why_empty(workspace) or otherwise)
