"""Rebuild the local index from the memory refs.

Every read keeps the index current by itself, so this is seldom needed. It also reclaims the
space of edited and forgotten records.
"""

from argparse import ArgumentParser, Namespace

from tekmemo_git.cli import options
from tekmemo_git.cli.output import print_json
from tekmemo_git.recall.search import warm
from tekmemo_git.terminal import counted
from tekmemo_git.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    options.add_json(parser)


def run(args: Namespace) -> None:
    workspace = Workspace()
    workspace.discard_index()
    warm(workspace)
    records = workspace.index().count("type = 'record'")
    model = workspace.embedder.name if workspace.embedder else None
    if args.json:
        print_json({"records": records, "model": model})
    else:
        print(f"Indexed {counted(records, 'record')}{'' if model else ', by words only'}")
