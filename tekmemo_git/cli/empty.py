"""Saying why a command has nothing to show."""

from tekmemo_git.recall.absence import why_empty
from tekmemo_git.terminal import notice
from tekmemo_git.workspace import Workspace


def explain_empty(workspace: Workspace, otherwise: str) -> None:
    notice(why_empty(workspace) or otherwise)
