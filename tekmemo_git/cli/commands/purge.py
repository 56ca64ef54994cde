"""Erase a leaked record or node from all of memory's history, here and on the remote.

This rewrites the memory ref and force-pushes it, with a lease. Other clones follow at their next
sync and keep their own unpublished records. It cannot be undone, and the secret must still be
rotated: anyone who fetched it has had it.
"""

import sys
from argparse import ArgumentParser, Namespace

from tekmemo_git.cli import options
from tekmemo_git.cli.output import print_json
from tekmemo_git.model.errors import MemoError
from tekmemo_git.records.read import subject_key
from tekmemo_git.records.workspace import Workspace
from tekmemo_git.system.terminal import notice, printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a record or node, even one already forgotten")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask for confirmation")
    options.add_json(parser)


def run(args: Namespace) -> None:
    from tekmemo_git.sync.purge import purge

    workspace = Workspace()
    key = subject_key(workspace, args.id)
    if not args.yes:
        _confirm(key)
    result = purge(workspace, key)
    if args.json:
        print_json(result)
    else:
        there = f" and on {result['remote']}" if result["remote"] else ""
        print(printable(f"Purged {key} from memory's history here{there}"))
    notice("rotate the secret now: other clones and the host may still hold copies")


def _confirm(key: str) -> None:
    question = f"Erase {key} from all of memory's history, and force-push that? [y/N] "
    print(printable(question), end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not sys.stdin.isatty():
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes"):
        raise MemoError("nothing was purged; answer yes, or pass --yes")
