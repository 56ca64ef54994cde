"""Serve memory to a coding agent over the Model Context Protocol, on stdin and stdout.

The agent starts this itself, once `git memo init --agents` has set that up. What it writes
passes the secret gate, and the ledger shows that an agent wrote it.
"""

from argparse import ArgumentParser, Namespace

from tekmemo_git.git.repo import Repo


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--read-only", action="store_true", help="offer no tool that writes")
    help = "keep what an agent writes private until `git memo review` accepts it"
    parser.add_argument("--review", action="store_true", help=help)
    parser.add_argument("--repo", metavar="PATH", help="the repository (default: the current one)")


def run(args: Namespace) -> None:
    root = Repo(args.repo).root
    from tekmemo_git.mcp.server import new_server

    new_server(root, args.read_only, args.review).run("stdio")
