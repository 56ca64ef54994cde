"""Remove the hooks, the refspec and the indexes that `git memo init` added.

Memory itself stays on its ref, and `git memo init` brings everything back.
"""

from argparse import ArgumentParser, Namespace

from tekmemo_git.cli import options
from tekmemo_git.cli.output import print_json
from tekmemo_git.evidence import current as evidence
from tekmemo_git.git.refs import SHARED
from tekmemo_git.git.remote import disconnect
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.system.terminal import notice


def configure(parser: ArgumentParser) -> None:
    options.add_json(parser)


def run(args: Namespace) -> None:
    from tekmemo_git.setup.hooks import uninstall_hooks

    workspace = Workspace()
    for line in uninstall_hooks(workspace.repo):
        notice(line)
    disconnect(workspace.repo)
    workspace.discard_index()
    evidence.discard(workspace.repo)
    if args.json:
        print_json({"uninstalled": True, "ref": SHARED})
    else:
        print(f"Uninstalled. Memory is kept on {SHARED}.")
